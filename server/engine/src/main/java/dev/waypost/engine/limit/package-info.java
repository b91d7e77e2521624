/**
 * The limits that a queue puts on its messages: how long they may wait, and how many may.
 * Unacknowledged messages count toward neither.
 */
@NullMarked
package dev.waypost.engine.limit;

import org.jspecify.annotations.NullMarked;
