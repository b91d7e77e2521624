package dev.waypost.amqp.connection;

import java.time.Duration;

/** What a client may ask of the broker before the engine has any say. */
public record AmqpLimits(int maxMessageBytes, int maxHeaderNesting, int maxChannels, Duration loginTimeout) {}
