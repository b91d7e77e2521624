package dev.waypost.http.history;

import static dev.waypost.http.history.SearchFields.DIED_IN;
import static dev.waypost.http.history.SearchFields.ERROR;
import static dev.waypost.http.history.SearchFields.REASON;

import dev.waypost.history.job.BulkAction;
import dev.waypost.history.job.DeadLetterAction;
import dev.waypost.history.job.EndDelayAction;
import dev.waypost.history.job.MessageSelection;
import dev.waypost.history.job.ResendAction;
import dev.waypost.history.search.SearchFilter;
import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.json.ApiField;
import dev.waypost.http.json.JsonInput;
import dev.waypost.http.route.AccessLevel;
import dev.waypost.http.route.ApiCall;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Reply;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Starts bulk actions: resend, cancel, release, redrive and discard. */
public record BulkActionRoutes(EngineAccess engine) {
    private static final int MAX_REFS = 10_000;
    private static final ApiField<List<Long>> REFS = ApiField.number(
                    "refs",
                    0,
                    Long.MAX_VALUE,
                    "The messages, by their 'ref'; or single dead letters, by their 'letter'")
            .list(MAX_REFS);
    private static final ApiField<JsonInput> FILTER = ApiField.object(
            "filter", "All messages that this search finds", SearchFields.FIELDS.toArray(ApiField<?>[]::new));
    private static final ApiField<String> TARGET =
            ApiField.shortText("queue", "The queue to put them into").required();
    private static final ApiField<Boolean> DRY_RUN =
            ApiField.flag("dry_run", "Only count, and fix the set for a confirmation");
    private static final ApiField<Boolean> ALL =
            ApiField.flag("all", "Every dead letter. A discard needs it, or else a choice");
    private static final ApiField<Long> DIED_BY = ApiField.endTime("to", "Only those that died no later than this");
    private static final String MESSAGES = "/api/messages/{vhost}";
    private static final String QUEUE = "/api/queues/{vhost}/{name}";

    public List<HttpRoute> routes() {
        return List.of(
                post(MESSAGES + "/resend", "Puts a copy of each message into one queue, oldest first")
                        .json(REFS, FILTER, TARGET, DRY_RUN)
                        .to(call -> start(
                                call,
                                new ResendAction(selection(call), call.json().get(TARGET)))),
                post(MESSAGES + "/cancel", "Cancels delayed messages")
                        .json(REFS, FILTER, DRY_RUN)
                        .to(call -> start(call, new EndDelayAction(selection(call), true))),
                post(MESSAGES + "/release", "Ends the delay of messages now")
                        .json(REFS, FILTER, DRY_RUN)
                        .to(call -> start(call, new EndDelayAction(selection(call), false))),
                post(QUEUE + "/redrive", "Sends dead letters back to the queues that they died in, in order")
                        .json(REFS, DIED_IN, REASON, ERROR, DIED_BY, ALL, DRY_RUN)
                        .to(call -> redriveOrDiscard(call, true)),
                post(QUEUE + "/discard", "Removes dead letters")
                        .json(REFS, DIED_IN, REASON, ERROR, DIED_BY, ALL, DRY_RUN)
                        .to(call -> redriveOrDiscard(call, false)));
    }

    private static MessageSelection selection(ApiCall call) {
        JsonInput body = call.json();
        if (body.has(REFS) == body.has(FILTER)) {
            throw body.invalid(REFS, "or 'filter' is required, and not both");
        }
        SearchFilter filter = body.has(FILTER) ? SearchFields.read(body.get(FILTER)) : SearchFilter.ALL;
        if (body.has(FILTER) && filter.equals(SearchFilter.ALL)) {
            throw body.invalid(FILTER, "must ask for something; for everything, give an early 'from'");
        }
        return new MessageSelection(body.find(REFS), filter);
    }

    private CompletableFuture<Reply> redriveOrDiscard(ApiCall call, boolean redrive) {
        JsonInput body = call.json();
        DeadLetterAction.DeadLetterFilter filter = new DeadLetterAction.DeadLetterFilter(
                body.has(REFS) ? Set.copyOf(body.get(REFS)) : null,
                body.find(DIED_IN),
                body.find(REASON),
                body.find(ERROR),
                Objects.requireNonNullElse(body.find(DIED_BY), Long.MAX_VALUE));
        if (body.get(ALL) && !filter.matchesAll()) {
            throw body.invalid(ALL, "cannot go with a choice of dead letters");
        }
        if (filter.matchesAll() && !redrive && !body.get(ALL) && !body.get(DRY_RUN)) {
            throw body.invalid(ALL, "must be true to discard every dead letter; or choose some");
        }
        return start(call, new DeadLetterAction(call.path("name"), filter, redrive));
    }

    /** A request that is sent to a second leader has the same id, and so finds the job that it has started. */
    private static HttpRoute.Builder post(String path, String summary) {
        return HttpRoute.post(path, AccessLevel.MANAGEMENT, summary).with(HttpRoute.Trait.IDEMPOTENT);
    }

    private CompletableFuture<Reply> start(ApiCall call, BulkAction<?> action) {
        return new JobRoutes(engine).start(call, action, call.json().get(DRY_RUN));
    }
}
