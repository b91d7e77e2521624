package dev.waypost.http.rates;

import static dev.waypost.http.route.AccessLevel.MANAGEMENT;

import dev.waypost.broker.BrokerContext;
import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.json.Json;
import dev.waypost.http.route.ApiCall;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Reply;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;

/** Samples the engine's counters every few seconds, and serves the samples. */
public final class RateSampler {
    static final long INTERVAL_MILLIS = 5000;

    private final EngineAccess engine;
    private final Vertx timers;
    private volatile RateSnapshot rates = RateSnapshot.NONE;

    public RateSampler(EngineAccess engine, Vertx timers) {
        this.timers = timers;
        this.engine = engine;
    }

    public RateSnapshot rates() {
        return rates;
    }

    /** Samples until the broker stops. The charts go on from the samples that there are. */
    public void start(BrokerContext broker) {
        update(RateSnapshot::restarted);
        timers.runOnContext(nothing -> sample(broker));
    }

    public List<HttpRoute> routes() {
        return List.of(HttpRoute.get("/api/samples", MANAGEMENT, "Rates, backlog and latency over the last ten minutes")
                .to(this::samples));
    }

    /** Returns false, and ignores the sample, if this node has become the leader meanwhile. */
    synchronized boolean add(ChartSample ofLeader) {
        boolean isFollower = engine.attached() == null;
        if (isFollower) {
            rates = rates.with(ofLeader);
        }
        return isFollower;
    }

    private synchronized void update(UnaryOperator<RateSnapshot> change) {
        rates = change.apply(rates);
    }

    /** A slow engine makes samples rarer; they never pile up. */
    @SuppressWarnings("FutureReturnValueIgnored") // Only a broker that has stopped fails to answer.
    private void sample(BrokerContext broker) {
        if (!broker.isRunning()) {
            return;
        }
        engine.queues(host -> true)
                .thenCompose(queues -> engine.exchanges(host -> true)
                        .thenCompose(exchanges -> engine.hosts(host -> true).thenAccept(hosts -> {
                            long nowMillis = System.currentTimeMillis();
                            update(former -> former.next(nowMillis, hosts, queues, exchanges));
                            timers.setTimer(INTERVAL_MILLIS, due -> sample(broker));
                        })));
    }

    private CompletableFuture<Reply> samples(ApiCall call) {
        return engine.hosts(call.caller()::maySee)
                .thenApply(visible -> Reply.json(Json.object()
                        .put("interval_ms", INTERVAL_MILLIS)
                        .set("samples", Json.array(rates().samples(), sample -> sample.json(visible)))));
    }
}
