package dev.waypost.http.history;

import static dev.waypost.http.history.Filters.DIED_IN;
import static dev.waypost.http.history.Filters.ERROR;
import static dev.waypost.http.history.Filters.REASON;

import dev.waypost.history.job.Action;
import dev.waypost.history.job.Clear;
import dev.waypost.history.job.EndDelay;
import dev.waypost.history.job.Resend;
import dev.waypost.history.job.Selection;
import dev.waypost.history.search.Filter;
import dev.waypost.http.desk.Desk;
import dev.waypost.http.json.Field;
import dev.waypost.http.json.Input;
import dev.waypost.http.route.Access;
import dev.waypost.http.route.Call;
import dev.waypost.http.route.Reply;
import dev.waypost.http.route.Route;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Starts bulk actions: resend, cancel, release, redrive and discard. */
public final class Acting {
    private static final int MAX_REFS = 10_000;
    private static final Field<List<Long>> REFS = Field.number(
                    "refs",
                    0,
                    Long.MAX_VALUE,
                    "The messages, by their 'ref'; or single dead letters, by their 'letter'")
            .list(MAX_REFS);
    private static final Field<Input> FILTER =
            Field.object("filter", "All messages that this search finds", Filters.FIELDS.toArray(Field<?>[]::new));
    private static final Field<String> TARGET =
            Field.shortText("queue", "The queue to put them into").required();
    private static final Field<Boolean> DRY_RUN = Field.flag(
                    "dry_run", "Only count, and fix the set for a confirmation")
            .orElse(false);
    private static final Field<Boolean> ALL = Field.flag(
                    "all", "Every dead letter. A discard needs it, or else a choice")
            .orElse(false);
    private static final Field<Long> DIED_BY = Field.endTime("to", "Only those that died no later than this");
    private static final String MESSAGES = "/api/messages/{vhost}";
    private static final String QUEUE = "/api/queues/{vhost}/{name}";

    private final JobRoutes jobs;

    public Acting(Desk desk) {
        this.jobs = new JobRoutes(desk);
    }

    public List<Route> routes() {
        return Stream.concat(actions().stream(), jobs.routes().stream()).toList();
    }

    private List<Route> actions() {
        return List.of(
                Route.post(
                                MESSAGES + "/resend",
                                Access.MANAGEMENT,
                                "Puts a copy of each message into one queue, oldest first")
                        .json(REFS, FILTER, TARGET, DRY_RUN)
                        .to(call -> start(
                                call, new Resend(selection(call), call.json().get(TARGET)))),
                Route.post(MESSAGES + "/cancel", Access.MANAGEMENT, "Cancels delayed messages")
                        .json(REFS, FILTER, DRY_RUN)
                        .to(call -> start(call, new EndDelay(selection(call), true))),
                Route.post(MESSAGES + "/release", Access.MANAGEMENT, "Ends the delay of messages now")
                        .json(REFS, FILTER, DRY_RUN)
                        .to(call -> start(call, new EndDelay(selection(call), false))),
                Route.post(
                                QUEUE + "/redrive",
                                Access.MANAGEMENT,
                                "Sends dead letters back to the queues that they died in, in order")
                        .json(REFS, DIED_IN, REASON, ERROR, DIED_BY, ALL, DRY_RUN)
                        .to(call -> clear(call, true)),
                Route.post(QUEUE + "/discard", Access.MANAGEMENT, "Removes dead letters")
                        .json(REFS, DIED_IN, REASON, ERROR, DIED_BY, ALL, DRY_RUN)
                        .to(call -> clear(call, false)));
    }

    private static Selection selection(Call call) {
        Input body = call.json();
        if (body.has(REFS) == body.has(FILTER)) {
            throw body.bad(REFS, "or 'filter' is required, and not both");
        }
        Filter filter = body.has(FILTER) ? Filters.read(body.get(FILTER)) : Filter.ALL;
        if (body.has(FILTER) && filter.equals(Filter.ALL)) {
            throw body.bad(FILTER, "must ask for something; for everything, give an early 'from'");
        }
        return new Selection(body.find(REFS), filter);
    }

    private CompletableFuture<Reply> clear(Call call, boolean redrive) {
        Input body = call.json();
        Clear.Choice choice = new Clear.Choice(
                body.has(REFS) ? Set.copyOf(body.get(REFS)) : null,
                body.find(DIED_IN),
                body.find(REASON),
                body.find(ERROR),
                Objects.requireNonNullElse(body.find(DIED_BY), Long.MAX_VALUE));
        if (body.get(ALL) && !choice.takesAll()) {
            throw body.bad(ALL, "cannot go with a choice of dead letters");
        }
        if (choice.takesAll() && !redrive && !body.get(ALL) && !body.get(DRY_RUN)) {
            throw body.bad(ALL, "must be true to discard every dead letter; or choose some");
        }
        return start(call, new Clear(call.path("name"), choice, redrive));
    }

    private CompletableFuture<Reply> start(Call call, Action<?> action) {
        return jobs.start(call, action, call.json().get(DRY_RUN));
    }
}
