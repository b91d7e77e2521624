package dev.waypost.http.history;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.history.search.PageCursor;
import dev.waypost.history.search.QueueReport;
import dev.waypost.history.search.RefResolver;
import dev.waypost.history.search.SearchFilter;
import dev.waypost.history.search.SearchPage;
import dev.waypost.history.trace.HistoryReader;
import dev.waypost.history.trace.MessageReader;
import dev.waypost.history.trace.MessageTrace;
import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.json.ApiField;
import dev.waypost.http.json.BadInput;
import dev.waypost.http.json.Json;
import dev.waypost.http.json.JsonInput;
import dev.waypost.http.listing.Page;
import dev.waypost.http.route.AccessLevel;
import dev.waypost.http.route.ApiCall;
import dev.waypost.http.route.HttpError;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Reply;
import java.io.IOException;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.regex.Pattern;

/** The read-only routes of history: search, a message's details and body, and reports on a queue. */
public record HistoryRoutes(EngineAccess engine) {
    /** A scan stops after this long, and returns a cursor to continue from. */
    private static final Duration SCAN_TIME = Duration.ofSeconds(2);

    private static final Duration SLOWEST_SINCE = Duration.ofHours(1);
    private static final Pattern REF = Pattern.compile("\\d{1,19}");
    private static final ApiField<Integer> LIMIT =
            ApiField.integer("limit", 1, 500, "The most items").orElse(50);
    private static final ApiField<PageCursor> CURSOR = ApiField.text(
                    "cursor", PageCursor.MAX_TEXT_BYTES, "The 'next' of the page before")
            .map((text, place) -> Optional.ofNullable(PageCursor.parse(text))
                    .orElseThrow(() -> BadInput.at(place, "must be the 'next' of a search")));
    /** An empty parameter counts as absent, so {@code error=} cannot select the dead letters without an error. */
    private static final ApiField<Boolean> WITHOUT_ERROR =
            ApiField.flag("without_error", "Only those for which no error was reported");

    private static final String MESSAGE = "/api/messages/{vhost}/{ref}";
    private static final String QUEUE = "/api/queues/{vhost}/{name}";

    public List<HttpRoute> routes() {
        return List.of(
                get(
                                "/api/messages/{vhost}",
                                "Searches messages, newest first. A page may be short and still have a 'next'")
                        .query(SearchFields.FIELDS)
                        .query(LIMIT, CURSOR)
                        .to(this::search),
                get(MESSAGE, "A message with its properties, body and timeline")
                        .to(call -> read(
                                call,
                                reader -> Reply.json(TraceJson.details(traceOf(call, reader), reader.messages())))),
                get(MESSAGE + "/body", "A message's whole body")
                        .produces("application/octet-stream")
                        .to(call -> read(call, reader -> body(traceOf(call, reader), reader.messages()))),
                get(QUEUE + "/oldest", "The messages that have been in a queue longest")
                        .query(LIMIT)
                        .to(report(ReportJson::oldest)),
                get(
                                QUEUE + "/slowest",
                                "The messages that took longest from entering a queue to their ack; by default of the last hour")
                        .query(LIMIT, SearchFields.FROM)
                        .to(report(ReportJson::slowest)),
                get(QUEUE + "/keys", "The order keys with the most messages waiting")
                        .query(LIMIT)
                        .to(report(ReportJson::stuckKeys)),
                get(QUEUE + "/dead", "A queue's dead letters, grouped by what killed them")
                        .to(report(ReportJson::deadLetterGroups)),
                get(QUEUE + "/dead/letters", "A page of a queue's dead letters, in the queue's order")
                        .query(Page.PARAMETERS)
                        .query(SearchFields.DIED_IN, SearchFields.REASON, SearchFields.ERROR, WITHOUT_ERROR)
                        .to(report(ReportJson::deadLetters)));
    }

    private static HttpRoute.Builder get(String path, String summary) {
        return HttpRoute.get(path, AccessLevel.MANAGEMENT, summary);
    }

    private CompletableFuture<Reply> search(ApiCall call) {
        SearchFilter filter = SearchFields.read(call.query());
        int limit = call.query().get(LIMIT);
        PageCursor cursor = call.query().find(CURSOR);
        return read(call, reader -> {
            SearchPage<ObjectNode> found = SearchPage.find(
                    reader,
                    filter,
                    cursor == null ? PageCursor.start(reader.shardCount()) : cursor,
                    limit,
                    trace -> TraceJson.summary(trace, reader.messages(), filter.queue()),
                    () -> lastsFor(SCAN_TIME.dividedBy(reader.shardCount())));
            ObjectNode page = Json.object();
            page.putArray("items").addAll(found.items());
            return Reply.json(page.put("next", Objects.toString(found.next(), null)));
        });
    }

    private static MessageTrace traceOf(ApiCall call, HistoryReader reader) {
        if (!REF.matcher(call.path("ref")).matches() || Long.parseUnsignedLong(call.path("ref")) < 0) {
            throw HttpError.notFound("no such message: a ref is a number that a search gave");
        }
        return RefResolver.traceOf(reader, Long.parseLong(call.path("ref")));
    }

    private static Reply body(MessageTrace trace, MessageReader messages) {
        trace.bodyAccess().require();
        Reply.Streamed writer = out -> {
            long missingBytes = trace.message().bodyBytes();
            for (Iterator<byte[]> pieces = messages.body(trace.message()).iterator(); pieces.hasNext(); ) {
                byte[] piece = pieces.next();
                out.write(piece);
                missingBytes -= piece.length;
            }
            if (missingBytes > 0) {
                throw new IOException("a part of the body has left history");
            }
        };
        return Reply.stream("application/octet-stream", writer).asDownload("message-" + trace.ref());
    }

    private HttpRoute.Handler report(Function<ReportJson, ObjectNode> render) {
        return call -> read(call, reader -> {
            QueueReport report = new QueueReport(reader, call.path("name"), lastsFor(SCAN_TIME));
            return Reply.json(render.apply(new ReportJson(report, call.query(), reader)));
        });
    }

    private CompletableFuture<Reply> read(ApiCall call, Function<HistoryReader, Reply> look) {
        return engine.context().history().read(call.caller().name(), call.virtualHost(), look);
    }

    private static BooleanSupplier lastsFor(Duration time) {
        long startNanos = System.nanoTime();
        return () -> System.nanoTime() - startNanos < time.toNanos();
    }

    /** Renders the reports on one queue, as one request asks for them. */
    private record ReportJson(QueueReport report, JsonInput query, HistoryReader reader) {
        ObjectNode oldest() {
            return timed(report.oldest(query.get(LIMIT)), "age_ms");
        }

        ObjectNode slowest() {
            long fromMillis = Objects.requireNonNullElse(
                    query.find(SearchFields.FROM), reader.broker().nowMillis() - SLOWEST_SINCE.toMillis());
            QueueReport.Slowest slowest = report.slowest(query.get(LIMIT), fromMillis);
            return timed(slowest.messages(), "took_ms").put("since", Json.time(slowest.sinceMillis()));
        }

        ObjectNode stuckKeys() {
            ArrayNode items = Json.array();
            report.stuckKeys(query.get(LIMIT))
                    .forEach(key -> items.addObject()
                            .put("key", key.key())
                            .put("waiting", key.waiting())
                            .put("since", Json.time(key.sinceMillis()))
                            .put("holder", Json.label(key.holder())));
            return Json.object().set("items", items);
        }

        ObjectNode deadLetterGroups() {
            QueueReport.DeathGroups deaths = report.deaths();
            ArrayNode groups = Json.array();
            long examined = 0;
            for (QueueReport.Group group : deaths.groups()) {
                examined += group.count();
                groups.addObject()
                        .put("died_in", group.cause().diedIn())
                        .put("reason", group.cause().reason())
                        .put("error", group.cause().error())
                        .put("example_error", group.exampleError())
                        .put("count", group.count())
                        .put("first_at", Json.time(group.firstAtMillis()))
                        .put("last_at", Json.time(group.lastAtMillis()))
                        .put("example", String.valueOf(group.exampleRef()));
            }
            ObjectNode json = Json.object().put("queue", deaths.queue()).put("examined", examined);
            return json.put("total", deaths.total()).set("groups", groups);
        }

        ObjectNode deadLetters() {
            Page page = Page.of(query);
            String diedIn = query.find(SearchFields.DIED_IN);
            String reason = query.find(SearchFields.REASON);
            String error = query.find(SearchFields.ERROR);
            String wanted = query.get(WITHOUT_ERROR) ? "" : error;
            boolean takesAll = diedIn == null && reason == null && wanted == null;
            QueueReport.DeadLetterPage letters = report.letters(
                    takesAll ? null : cause -> cause.matches(diedIn, reason, wanted), page.offset(), page.size());
            ArrayNode items = Json.array(
                    letters.shown(),
                    letter -> TraceJson.summary(letter.trace(), reader.messages(), letters.queue(), letter.entry())
                            .put("died_at", Json.time(letter.entry().enteredAtMillis())));
            return page.json(items, letters.chosenCount(), letters.total()).put("queue", letters.queue());
        }

        private ObjectNode timed(List<QueueReport.TimedTrace> messages, String field) {
            ArrayNode items = Json.array(
                    messages,
                    each -> TraceJson.summary(each.trace(), reader.messages(), report.queue(), each.entry())
                            .put(field, each.millis()));
            return Json.object().set("items", items);
        }
    }
}
