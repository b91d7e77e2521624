/** The limits that a queue puts on its messages: time to live, and length. Unacked messages count toward neither. */
@NullMarked
package dev.waypost.engine.feature.limit;

import org.jspecify.annotations.NullMarked;
