/**
 * The way of a message from a group's queue to its handler, and then to an ack, a retry or the dead queue.
 * Start at {@code ConsumerGroup}, then {@code SubscriptionExecutor} and {@code SingleAttempt}.
 */
@NullMarked
package dev.waypost.bus.internal.consume;

import org.jspecify.annotations.NullMarked;
