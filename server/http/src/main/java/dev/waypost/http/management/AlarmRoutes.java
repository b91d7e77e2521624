package dev.waypost.http.management;

import static dev.waypost.http.route.Access.ADMINISTRATOR;
import static dev.waypost.http.route.Access.MANAGEMENT;
import static dev.waypost.http.route.Access.MONITORING;

import dev.waypost.engine.admin.Office;
import dev.waypost.engine.alarm.Alarm;
import dev.waypost.http.desk.Desk;
import dev.waypost.http.json.Json;
import dev.waypost.http.listing.Listing;
import dev.waypost.http.listing.Shape;
import dev.waypost.http.route.Call;
import dev.waypost.http.route.Caller;
import dev.waypost.http.route.Reply;
import dev.waypost.http.route.Route;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Lists the engine's alarms, and dismisses them. */
public final class AlarmRoutes {
    private static final Shape<Alarm> SHAPE = new Shape<Alarm>()
            .text("id", alarm -> String.valueOf(alarm.id()))
            .text("kind", alarm -> alarm.kind().label())
            .text("vhost", Alarm::host)
            .text("queue", Alarm::queue)
            .text("text", Alarm::text)
            .text("since", alarm -> Json.time(alarm.sinceMillis()))
            .number("count", Alarm::count);

    private final Desk desk;

    AlarmRoutes(Desk desk) {
        this.desk = desk;
    }

    List<Route> routes() {
        return List.of(
                Route.get("/api/alarms", MANAGEMENT, "The alarms that are raised, oldest first")
                        .query(Listing.PARAMETERS)
                        .to(call -> desk.ask(office -> visible(office, call.caller()))
                                .thenApply(alarms -> Listing.of(call.query(), SHAPE, alarms))),
                Route.delete("/api/alarms/{id}", ADMINISTRATOR, "Dismisses an alarm, if it is still raised")
                        .to(this::dismiss));
    }

    /** Broker-wide alarms may name the broker's files, so only monitoring users see them. */
    public static List<Alarm> visible(Office office, Caller caller) {
        return office.alarms().all().stream()
                .filter(alarm -> alarm.host() == null ? caller.is(MONITORING) : caller.maySee(alarm.host()))
                .toList();
    }

    private CompletableFuture<Reply> dismiss(Call call) {
        String id = call.path("id");
        return desk.ask(office -> {
            office.alarms().all().stream()
                    .filter(alarm -> String.valueOf(alarm.id()).equals(id))
                    .forEach(office.alarms()::dismiss);
            return Reply.NO_CONTENT;
        });
    }
}
