package dev.waypost.http.bridge;

import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.waypost.broker.LocalClients;
import dev.waypost.broker.LocalConnection;
import dev.waypost.broker.cluster.ClusterRpc;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.http.route.ApiCall;
import dev.waypost.http.route.HttpError;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * How the routes that run on the node that was asked move messages. In a cluster their connections outlive a leader, so
 * a change of leader only delays them, and nothing is done twice.
 *
 * @param cluster null for a single broker
 */
public record NodeMessaging(
        EngineAccess engine, LocalClients clients, @Nullable ClusterRpc cluster) {
    /** Publishes a mandatory message as the caller, and completes on a worker once it is durable. */
    public CompletableFuture<LocalConnection.PublishOutcome> publish(ApiCall call, Message message) {
        return unknownIfCutOff(engine.asCaller(clients, call, connection -> connection.publish(message, true)));
    }

    /** A node that has lost its lease closes its connections, and cannot know which of their last writes were made. */
    public <T> CompletableFuture<T> unknownIfCutOff(CompletableFuture<T> write) {
        return write.exceptionallyCompose(failure -> failedFuture(
                cluster != null
                                && failure.getCause() instanceof Refusal refusal
                                && refusal.code() == ReplyCode.CONNECTION_FORCED
                        ? HttpError.outcomeUnknown(refusal.plainText())
                        : failure));
    }
}
