/**
 * Deliveries to consumers, and their acks: who gets the next message, and how many each consumer may leave unacked.
 * Each turn of a queue is bounded, so that a deep queue cannot stall the others.
 */
@NullMarked
package dev.waypost.engine.delivery;

import org.jspecify.annotations.NullMarked;
