package dev.waypost.broker.cluster;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The nodes of a cluster, as its leader sees and changes them. A future fails with a refusal that says why. */
public interface Membership {
    ClusterView view();

    /** The highest feature level that every node follows, joining ones included. 0 while any does not answer. */
    int commonFeatureLevel();

    /**
     * Adds a node that is running with an empty data folder. Completes once it has caught up and votes.
     *
     * @param address {@code HOST:PORT}
     */
    CompletableFuture<Void> add(String name, String address);

    /** Removes a node other than the leader. */
    CompletableFuture<Void> remove(String name);

    /**
     * Transfers leadership. Completes once the transfer has begun.
     *
     * @param name null for the follower that lags least
     */
    CompletableFuture<Void> transfer(@Nullable String name);
}
