/**
 * Messages out to consumers, and their verdicts back: who gets the next one, and how many each may hold.
 * Each turn of a queue is bounded, so that a deep one cannot stall the others.
 */
@NullMarked
package dev.waypost.engine.dispatch;

import org.jspecify.annotations.NullMarked;
