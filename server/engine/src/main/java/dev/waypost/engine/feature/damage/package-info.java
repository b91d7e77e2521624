/** Confines damage on disk to one message or one queue, and raises an alarm for it. */
@NullMarked
package dev.waypost.engine.feature.damage;

import org.jspecify.annotations.NullMarked;
