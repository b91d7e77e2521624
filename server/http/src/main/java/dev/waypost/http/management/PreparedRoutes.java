package dev.waypost.http.management;

import static dev.waypost.http.route.AccessLevel.MANAGEMENT;

import dev.waypost.engine.api.admin.TransactionOutcome;
import dev.waypost.engine.api.fact.ActorRef;
import dev.waypost.engine.api.view.CheckSchedule;
import dev.waypost.engine.api.view.PreparedTransactionView;
import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.json.ApiField;
import dev.waypost.http.json.Json;
import dev.waypost.http.listing.JsonShape;
import dev.waypost.http.listing.ListQuery;
import dev.waypost.http.route.ApiCall;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Reply;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Lists the open two-phase transactions that a user may decide, and commits them or rolls them back. */
record PreparedRoutes(EngineAccess engine) {
    private static final String PATH = "/api/prepared";
    /** The id is in the body, because a path cannot carry every id. */
    private static final ApiField<String> ID =
            ApiField.shortText("id", "The transaction's id, as in x-prepare").required();

    private static final JsonShape<PreparedTransactionView> SHAPE = new JsonShape<PreparedTransactionView>()
            .text("vhost", PreparedTransactionView::host)
            .text("id", PreparedTransactionView::id)
            // The list's name filter reads this field.
            .text("name", PreparedTransactionView::id)
            .text("state", open -> open.undecided() ? "undecided" : "prepared")
            .number("messages", PreparedTransactionView::messages)
            .text("ref", open -> String.valueOf(open.firstEntry().address()))
            .text("exchange", open -> open.first().exchange())
            .text("routing_key", open -> open.first().routingKey())
            .text("prepared_at", open -> Json.time(open.firstEntry().enteredAtMillis()))
            .text("check_queue", open -> open.checkSchedule().queue())
            .number("timeout_ms", open -> open.checkSchedule().timeoutMillis())
            .number("checks", open -> open.checkSchedule().checks())
            .text(
                    "next_check_at",
                    open -> open.checkSchedule().checks() < CheckSchedule.MAX_CHECKS
                            ? Json.time(open.checkSchedule().dueAtMillis())
                            : null);

    List<HttpRoute> routes() {
        return List.of(
                HttpRoute.get(PATH, MANAGEMENT, "The open two-phase transactions that the user may decide")
                        .query(ListQuery.PARAMETERS)
                        .to(call -> list(call, call.caller().virtualHosts())),
                HttpRoute.get(PATH + "/{vhost}", MANAGEMENT, "Those of one virtual host, the oldest first")
                        .query(ListQuery.PARAMETERS)
                        .to(call -> list(call, Set.of(call.virtualHost()))),
                HttpRoute.post(PATH + "/{vhost}/commit", MANAGEMENT, "Routes the messages of a transaction")
                        .json(ID)
                        .to(call -> decide(call, TransactionOutcome.COMMITTED)),
                HttpRoute.post(PATH + "/{vhost}/rollback", MANAGEMENT, "Drops the messages of a transaction")
                        .json(ID)
                        .to(call -> decide(call, TransactionOutcome.ROLLED_BACK)));
    }

    private CompletableFuture<Reply> list(ApiCall call, Set<String> hosts) {
        String user = call.caller().name();
        return engine.ask(admin -> hosts.stream()
                        .sorted()
                        .flatMap(host -> Stream.ofNullable(admin.accounts().findPermission(user, host)))
                        .flatMap(admin.twoPhase()::decidableBy)
                        .toList())
                .thenApply(open -> ListQuery.answer(call.query(), SHAPE, open));
    }

    private CompletableFuture<Reply> decide(ApiCall call, TransactionOutcome outcome) {
        String id = call.json().get(ID);
        if (id.isEmpty()) {
            throw call.json().invalid(ID, "must not be empty");
        }
        String user = call.caller().name();
        String host = call.virtualHost();
        ActorRef by = new ActorRef(call.actor());
        call.audit(call.json().raw().toString());
        return engine.ask(admin ->
                        admin.twoPhase().decide(admin.accounts().requirePermission(user, host), id, outcome, by))
                .thenApply(count -> Reply.json(Json.object().put("id", id).put("messages", count)));
    }
}
