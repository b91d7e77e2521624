package dev.waypost.amqp.connection;

import java.time.Duration;

/** The limits that the AMQP layer enforces itself, before a request reaches the engine. */
public record AmqpLimits(int maxMessageBytes, int maxHeaderNesting, int maxChannels, Duration loginTimeout) {}
