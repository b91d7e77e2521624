package dev.waypost.http.rates;

import static dev.waypost.http.route.Access.MANAGEMENT;

import dev.waypost.http.desk.Desk;
import dev.waypost.http.json.Json;
import dev.waypost.http.route.Call;
import dev.waypost.http.route.Reply;
import dev.waypost.http.route.Route;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Samples the engine's counters every few seconds, and serves the samples. */
public final class Sampler {
    private static final long INTERVAL_MILLIS = 5000;

    private final Desk desk;
    private volatile Rates rates = Rates.NONE;

    public Sampler(Desk desk) {
        this.desk = desk;
    }

    public Rates rates() {
        return rates;
    }

    /** Repeats until the event loop or the broker stops. A slow engine makes samples rarer; they never pile up. */
    @SuppressWarnings("FutureReturnValueIgnored") // Only a broker that has stopped fails to answer.
    public void sample(Vertx timers) {
        desk.queues(host -> true)
                .thenCompose(queues -> desk.exchanges(host -> true)
                        .thenCompose(exchanges -> desk.ask(
                                        office -> office.views().hosts())
                                .thenAccept(hosts -> {
                                    rates = rates.next(System.currentTimeMillis(), hosts, queues, exchanges);
                                    timers.setTimer(INTERVAL_MILLIS, due -> sample(timers));
                                })));
    }

    public List<Route> routes() {
        return List.of(Route.get("/api/samples", MANAGEMENT, "Rates, backlog and latency over the last ten minutes")
                .to(this::samples));
    }

    private CompletableFuture<Reply> samples(Call call) {
        return desk.hosts(call.caller()::maySee)
                .thenApply(visible -> Reply.json(Json.object()
                        .put("interval_ms", INTERVAL_MILLIS)
                        .set("samples", Json.array(rates.samples(), sample -> sample.json(visible)))));
    }
}
