package dev.waypost.bus.internal.consume;

import java.time.Duration;
import java.util.concurrent.ThreadFactory;

/**
 * The builder's settings for every queue that the bus consumes.
 *
 * @param hasBrokerGroups false for a bus that was given one broker by its address
 * @param consumedZone the only zone that the bus consumes from; empty for all
 */
public record ConsumerSettings(
        ThreadFactory handlerThreads, Duration deliveryTimeout, boolean hasBrokerGroups, String consumedZone) {}
