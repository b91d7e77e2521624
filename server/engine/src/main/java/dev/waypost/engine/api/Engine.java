package dev.waypost.engine.api;

import dev.waypost.engine.api.access.User;
import dev.waypost.engine.api.admin.AdminApi;
import dev.waypost.engine.api.client.Submission;
import dev.waypost.engine.api.link.NodeLink;
import dev.waypost.engine.api.link.ToLeader;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * The broker's state machine, as the thread that owns it sees it. That thread calls {@link #runRound} after a
 * submission has arrived, after a callback of the store has run, and when the time that the last round returned has
 * come. {@code StandbyEngine.promote} makes one.
 */
public interface Engine extends RoundRunner {
    /** Whether the data folder held nothing when the engine started. */
    boolean isNew();

    /** Creates the virtual host if it is missing, and then gives every administrator full permissions on it. */
    void ensureVirtualHost(String name);

    /** Every timer that is due before this time has fired. {@code Long.MAX_VALUE} if no timer is pending. */
    long nextTimerAtMillis();

    /** Call it only with a level that every node of the cluster can follow. */
    void raiseFeatureLevel(int level);

    /** Lowers the limit on state to what another node has room for. {@code Long.MAX_VALUE} restores this node's own. */
    void capStateMemory(long bytes);

    /** Keeps this shard's state to so much of that limit, since the other shards need the rest. */
    void setStateShare(long bytes);

    /** How many messages are unacked, requeued or being dead-lettered. */
    long inFlightCount();

    /** Runs the action, now or at the end of a round, once this shard has a version of the metadata. */
    void afterMetadata(long version, Runnable action);

    void saveUser(User user);

    void submit(Submission submission);

    /** Takes the messages of a node's connection layer, which serves that node's clients in a cluster. */
    void receive(NodeLink link, List<ToLeader> messages);

    /** Closes the connections of the nodes that are lost, and returns their deliveries as no failure. */
    void endLeases(Predicate<String> isNodeLost);

    /** Gives back the work memory of the nodes' connections. Call it once no further round will run. */
    void close();

    /**
     * Runs an administrative operation in a later round. The answer, or the {@link Refusal}, is given once
     * the jobs that the operation started have ended, all their facts are durable, and other shards have taken
     * what they were sent.
     */
    <T> void ask(Function<AdminApi, T> work, CompletableFuture<T> answer);
}
