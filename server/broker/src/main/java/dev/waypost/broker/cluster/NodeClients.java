package dev.waypost.broker.cluster;

import org.jspecify.annotations.Nullable;

/** The AMQP clients of a cluster's node, which outlive each of its brokers. */
public interface NodeClients {
    /** Blocks publishers for this reason, or with null, lets them go on. */
    void setBlocked(@Nullable String reason);

    /** Whether any node still has clients of an earlier leader. It may block for a second to find out. */
    boolean haveSurvived();
}
