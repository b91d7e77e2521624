/**
 * Messages out to consumers, and their acks back: which consumer gets the next message, and how many each may hold.
 * Start at {@link dev.waypost.engine.delivery.QueueScheduler}. Each turn of a queue is bounded, so that a deep queue
 * cannot stall the others.
 */
@NullMarked
package dev.waypost.engine.delivery;

import org.jspecify.annotations.NullMarked;
