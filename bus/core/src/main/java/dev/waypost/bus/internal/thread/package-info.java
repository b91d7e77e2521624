/**
 * The bus's background threads.
 * Each repeats one step, and outlives that step's failures.
 */
@NullMarked
package dev.waypost.bus.internal.thread;

import org.jspecify.annotations.NullMarked;
