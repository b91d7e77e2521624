package dev.waypost.http.rates;

import static dev.waypost.http.route.AccessLevel.MANAGEMENT;

import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.json.Json;
import dev.waypost.http.route.ApiCall;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Reply;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Samples the engine's counters every few seconds, and serves the samples. */
public final class RateSampler {
    private static final long INTERVAL_MILLIS = 5000;

    private final EngineAccess engine;
    private volatile RateSnapshot rates = RateSnapshot.NONE;

    public RateSampler(EngineAccess engine) {
        this.engine = engine;
    }

    public RateSnapshot rates() {
        return rates;
    }

    /** Repeats until the event loop or the broker stops. A slow engine makes samples rarer; they never pile up. */
    @SuppressWarnings("FutureReturnValueIgnored") // Only a broker that has stopped fails to answer.
    public void sample(Vertx timers) {
        engine.queues(host -> true)
                .thenCompose(queues -> engine.exchanges(host -> true)
                        .thenCompose(exchanges -> engine.ask(
                                        admin -> admin.views().hosts())
                                .thenAccept(hosts -> {
                                    rates = rates.next(System.currentTimeMillis(), hosts, queues, exchanges);
                                    timers.setTimer(INTERVAL_MILLIS, due -> sample(timers));
                                })));
    }

    public List<HttpRoute> routes() {
        return List.of(HttpRoute.get("/api/samples", MANAGEMENT, "Rates, backlog and latency over the last ten minutes")
                .to(this::samples));
    }

    private CompletableFuture<Reply> samples(ApiCall call) {
        return engine.hosts(call.caller()::maySee)
                .thenApply(visible -> Reply.json(Json.object()
                        .put("interval_ms", INTERVAL_MILLIS)
                        .set("samples", Json.array(rates.samples(), sample -> sample.json(visible)))));
    }
}
