/** Confines damage on disk to one message or one queue, and raises an alarm for it. */
@NullMarked
package dev.waypost.engine.damage;

import org.jspecify.annotations.NullMarked;
