package dev.waypost.cluster.replica;

import dev.waypost.broker.Broker;
import org.jspecify.annotations.Nullable;

/** Hears of each change of leader. It is called on the node's thread, in order, and must not block. */
public interface LeaderListener {
    /** The leader that this node knows, which may be itself, or null. That node's engine may not lead yet. */
    default void onLeaderChanged(@Nullable String leader) {}

    /** This node's engine has been promoted, and takes requests. */
    default void onStartedLeading(Broker broker) {}

    /** This node's engine no longer leads. What it has not answered may or may not be committed. */
    default void onStoppedLeading() {}
}
