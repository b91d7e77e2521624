package dev.waypost.cluster.forward;

/** The ports that a node has for clients. */
public enum Port {
    AMQP,
    HTTP,
    METRICS
}
