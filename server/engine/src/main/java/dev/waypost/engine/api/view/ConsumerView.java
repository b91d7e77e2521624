package dev.waypost.engine.api.view;

import dev.waypost.engine.api.argument.ConsumerOptions;

/**
 * An immutable snapshot of a consumer.
 *
 * @param active false for a standby of a single-active queue
 */
public record ConsumerView(
        String tag, String queue, ConsumerOptions options, int prefetch, int unacked, boolean active) {}
