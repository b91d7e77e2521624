package dev.waypost.engine.api.argument;

/** What a consumer asked for when it subscribed. */
public record ConsumerOptions(
        boolean autoAck, boolean exclusive, long priority, ConsumerTimeout timeout, boolean receipts) {}
