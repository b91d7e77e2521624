/** A queue's time to live and length limit. Unacked messages count toward neither. */
@NullMarked
package dev.waypost.engine.feature.limit;

import org.jspecify.annotations.NullMarked;
