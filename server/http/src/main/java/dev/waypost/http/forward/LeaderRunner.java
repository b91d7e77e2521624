package dev.waypost.http.forward;

import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.waypost.broker.BrokerContext;
import dev.waypost.broker.cluster.ClusterRpc;
import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.route.Reply;
import dev.waypost.http.server.RouteCall;
import dev.waypost.http.server.RouteRunner;
import java.io.IOException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** Runs requests on this node's broker for as long as it leads, and otherwise fails with {@link NoLeaderException}. */
record LeaderRunner(ClusterRpc cluster, EngineAccess engine, RouteRunner local) implements RouteRunner {
    /**
     * Once the broker has stopped, a handler may still be writing its reply, or be waiting for a task that was dropped.
     */
    private static final long STOP_GRACE_MILLIS = 500;

    @Override
    public CompletableFuture<Void> authorize(RouteCall call) {
        return whileLeading(NoLeaderException.BEFORE_START, broker -> local.authorize(call));
    }

    @Override
    public CompletableFuture<Reply> handle(RouteCall call) {
        return whileLeading(
                NoLeaderException.AFTER_START,
                broker -> local.handle(call)
                        .thenApply(reply -> reply.body() instanceof Reply.Streamed body
                                ? new Reply(reply.status(), reply.headers(), endingWith(broker, body))
                                : reply));
    }

    private <T> CompletableFuture<T> whileLeading(
            NoLeaderException ifStopped, Function<BrokerContext, CompletableFuture<T>> step) {
        BrokerContext broker = engine.attached();
        if (broker == null || !cluster.isLeader()) {
            return failedFuture(NoLeaderException.BEFORE_START);
        }
        CompletableFuture<T> outcome = step.apply(broker);
        return broker.failOnStop(outcome)
                .exceptionallyCompose(failure -> broker.isRunning()
                        ? failedFuture(failure)
                        : outcome.orTimeout(STOP_GRACE_MILLIS, TimeUnit.MILLISECONDS)
                                .exceptionallyCompose(stopped -> failedFuture(ifStopped)));
    }

    /** Interrupts the stream when the broker stops: it may be waiting for it, and the next one changes its files. */
    private static Reply.Streamed endingWith(BrokerContext broker, Reply.Streamed body) {
        return out -> {
            FutureTask<Boolean> writing = new FutureTask<>(() -> {
                body.writeTo(out);
                return true;
            });
            CompletableFuture<Void> written = new CompletableFuture<>();
            var unused = broker.failOnStop(written).whenComplete((done, stopped) -> writing.cancel(true));
            writing.run();
            written.complete(null);
            try {
                writing.get();
            } catch (CancellationException | InterruptedException stopped) {
                throw NoLeaderException.AFTER_START;
            } catch (ExecutionException failed) {
                throw new IOException(failed.getCause());
            }
        };
    }
}
