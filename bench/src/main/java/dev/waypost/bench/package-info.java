/**
 * Load and fault scenarios against the real broker process, run with {@code bin/bench NAME}.
 * Each prints what it measured, and fails if a message is lost, early, altered or out of order.
 */
@NullMarked
package dev.waypost.bench;

import org.jspecify.annotations.NullMarked;
