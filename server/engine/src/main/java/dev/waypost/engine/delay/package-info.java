/**
 * Delayed messages: stored at once, held by a timer, and routed when they fall due.
 * One can be cancelled by its id until then.
 */
@NullMarked
package dev.waypost.engine.delay;

import org.jspecify.annotations.NullMarked;
