package dev.waypost.http.management;

import static dev.waypost.http.route.AccessLevel.ADMINISTRATOR;
import static dev.waypost.http.route.AccessLevel.MANAGEMENT;
import static dev.waypost.http.route.AccessLevel.MONITORING;

import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.view.Alarm;
import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.json.Json;
import dev.waypost.http.listing.JsonShape;
import dev.waypost.http.listing.ListQuery;
import dev.waypost.http.route.ApiCall;
import dev.waypost.http.route.Caller;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Reply;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Lists the alarms, and dismisses the engine's. */
public record AlarmRoutes(EngineAccess engine) {
    private static final JsonShape<Alarm> SHAPE = new JsonShape<Alarm>()
            .text("id", alarm -> String.valueOf(alarm.id()))
            .text("kind", alarm -> alarm.kind().label())
            .text("vhost", Alarm::host)
            .text("queue", Alarm::queue)
            .text("node", Alarm::node)
            .text("text", Alarm::text)
            .text("since", alarm -> Json.time(alarm.sinceMillis()))
            .number("count", Alarm::count);

    List<HttpRoute> routes() {
        return List.of(
                HttpRoute.get("/api/alarms", MANAGEMENT, "The alarms that are raised, oldest first")
                        .query(ListQuery.PARAMETERS)
                        .to(call -> ListQuery.list(call, SHAPE, list(call.caller()))),
                HttpRoute.delete("/api/alarms/{id}", ADMINISTRATOR, "Dismisses an alarm, if it is still raised")
                        .to(this::dismiss));
    }

    /** Broker-wide alarms may name the broker's files, so only monitoring users see them. */
    public static CompletableFuture<List<Alarm>> visible(EngineAccess engine, Caller caller) {
        return engine.alarms()
                .thenApply(all -> all.stream()
                        .filter(alarm -> alarm.host() == null ? caller.is(MONITORING) : caller.maySee(alarm.host()))
                        .toList());
    }

    private CompletableFuture<List<Alarm>> list(Caller caller) {
        List<Alarm> ofNodes = engine.context().resourceAlarms().all();
        return visible(engine, caller)
                .thenApply(ofEngine -> Stream.concat(ofNodes.stream(), ofEngine.stream())
                        .sorted(Comparator.comparingLong(Alarm::sinceMillis))
                        .toList());
    }

    private CompletableFuture<Reply> dismiss(ApiCall call) {
        String id = call.path("id");
        if (engine.context().resourceAlarms().all().stream()
                .anyMatch(alarm -> String.valueOf(alarm.id()).equals(id))) {
            throw Refusal.preconditionFailed("an alarm for low disk or memory ends only when there is room again");
        }
        return engine.askEach(admin -> {
                    admin.alarms().all().stream()
                            .filter(alarm -> String.valueOf(alarm.id()).equals(id))
                            .forEach(admin.alarms()::dismiss);
                    return true;
                })
                .thenApply(all -> Reply.NO_CONTENT);
    }
}
