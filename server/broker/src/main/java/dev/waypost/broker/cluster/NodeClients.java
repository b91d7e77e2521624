package dev.waypost.broker.cluster;

/** The AMQP clients of a cluster's node, which outlive each of its brokers. */
public interface NodeClients {
    /** Whether any node still has clients of an earlier leader. It may block for a second to find out. */
    boolean haveSurvived();
}
