package dev.waypost.bus.internal.transport;

/**
 * One binding of a subscriber's queue.
 *
 * @param zone the only zone that the subscriber consumes from; empty for all
 */
public record SubscriberBinding(String queue, String zone, QueueSpec.Binding binding) {}
