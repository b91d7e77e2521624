package dev.waypost.http.twophase;

import dev.waypost.engine.chronicle.Signature;
import dev.waypost.engine.twophase.Checks;
import dev.waypost.engine.twophase.Outcome;
import dev.waypost.engine.twophase.PreparationView;
import dev.waypost.http.desk.Desk;
import dev.waypost.http.json.Field;
import dev.waypost.http.json.Json;
import dev.waypost.http.listing.Listing;
import dev.waypost.http.listing.Shape;
import dev.waypost.http.route.Access;
import dev.waypost.http.route.Call;
import dev.waypost.http.route.Reply;
import dev.waypost.http.route.Route;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Lists the open two-phase transactions that a user may decide, and commits them or rolls them back. */
public final class PreparedRoutes {
    private static final String PATH = "/api/prepared";
    /** The id is in the body, because a path cannot carry every id. */
    private static final Field<String> ID =
            Field.shortText("id", "The transaction's id, as in x-prepare").required();

    private static final Shape<PreparationView> SHAPE = new Shape<PreparationView>()
            .text("vhost", PreparationView::host)
            .text("id", PreparationView::id)
            // The list's name filter reads this field.
            .text("name", PreparationView::id)
            .text("state", open -> open.setAside() ? "undecided" : "prepared")
            .number("messages", PreparationView::messages)
            .text("ref", open -> String.valueOf(open.first().entry().address()))
            .text("exchange", open -> open.first().head().exchange())
            .text("routing_key", open -> open.first().head().routingKey())
            .text("prepared_at", open -> Json.time(open.first().entry().enteredAtMillis()))
            .text("check_queue", open -> open.asking().queue())
            .number("timeout_ms", open -> open.asking().timeoutMillis())
            .number("checks", open -> open.asking().checks())
            .text(
                    "next_check_at",
                    open -> open.asking().checks() < Checks.MAX_CHECKS
                            ? Json.time(open.asking().dueAtMillis())
                            : null);

    private final Desk desk;

    public PreparedRoutes(Desk desk) {
        this.desk = desk;
    }

    public List<Route> routes() {
        return List.of(
                Route.get(PATH, Access.MANAGEMENT, "The open two-phase transactions that the user may decide")
                        .query(Listing.PARAMETERS)
                        .to(call -> list(call, call.caller().virtualHosts())),
                Route.get(PATH + "/{vhost}", Access.MANAGEMENT, "Those of one virtual host, the oldest first")
                        .query(Listing.PARAMETERS)
                        .to(call -> list(call, Set.of(call.virtualHost()))),
                Route.post(PATH + "/{vhost}/commit", Access.MANAGEMENT, "Routes the messages of a transaction")
                        .json(ID)
                        .to(call -> decide(call, Outcome.COMMITTED)),
                Route.post(PATH + "/{vhost}/rollback", Access.MANAGEMENT, "Drops the messages of a transaction")
                        .json(ID)
                        .to(call -> decide(call, Outcome.ROLLED_BACK)));
    }

    private CompletableFuture<Reply> list(Call call, Set<String> hosts) {
        String user = call.caller().name();
        return desk.ask(office -> hosts.stream()
                        .sorted()
                        .flatMap(host -> Stream.ofNullable(office.accounts().findPermission(user, host)))
                        .flatMap(office.twoPhase()::decidableBy)
                        .toList())
                .thenApply(open -> Listing.of(call.query(), SHAPE, open));
    }

    private CompletableFuture<Reply> decide(Call call, Outcome outcome) {
        String id = call.json().get(ID);
        if (id.isEmpty()) {
            throw call.json().bad(ID, "must not be empty");
        }
        String user = call.caller().name();
        String host = call.virtualHost();
        Signature by = new Signature(call.party());
        call.audit(call.json().raw().toString());
        return desk.ask(office ->
                        office.twoPhase().decide(office.accounts().requirePermission(user, host), id, outcome, by))
                .thenApply(count -> Reply.json(Json.object().put("id", id).put("messages", count)));
    }
}
