package dev.waypost.cluster.proxy;

/** The ports that a node has for clients. */
public enum ClientPort {
    AMQP,
    HTTP,
    METRICS
}
