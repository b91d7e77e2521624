package dev.waypost.bus.internal.transport;

/**
 * One binding of a subscriber's queue.
 *
 * @param zone the only zone that the subscriber consumes from; empty for all
 */
public record Interest(String queue, String zone, QueuePlan.Binding binding) {}
