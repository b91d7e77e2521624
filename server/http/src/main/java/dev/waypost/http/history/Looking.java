package dev.waypost.http.history;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.history.History;
import dev.waypost.history.search.Cursor;
import dev.waypost.history.search.Filter;
import dev.waypost.history.search.QueueReport;
import dev.waypost.history.search.Refs;
import dev.waypost.history.search.Search;
import dev.waypost.history.story.Contents;
import dev.waypost.history.story.Reading;
import dev.waypost.history.story.Story;
import dev.waypost.http.desk.Desk;
import dev.waypost.http.json.BadInput;
import dev.waypost.http.json.Field;
import dev.waypost.http.json.Input;
import dev.waypost.http.json.Json;
import dev.waypost.http.listing.Page;
import dev.waypost.http.route.Access;
import dev.waypost.http.route.Call;
import dev.waypost.http.route.HttpError;
import dev.waypost.http.route.Reply;
import dev.waypost.http.route.Route;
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
public final class Looking {
    /** A scan stops after this long, and returns a cursor to continue from. */
    private static final Duration SCAN_TIME = Duration.ofSeconds(2);

    private static final Duration SLOWEST_SINCE = Duration.ofHours(1);
    private static final Pattern REF = Pattern.compile("\\d{1,18}");
    private static final Field<Integer> LIMIT =
            Field.integer("limit", 1, 500, "The most items").orElse(50);
    private static final Field<Cursor> CURSOR = Field.shortText("cursor", "The 'next' of the page before")
            .map((text, place) -> Optional.ofNullable(Cursor.parse(text))
                    .orElseThrow(() -> BadInput.at(place, "must be the 'next' of a search")));
    /** An empty parameter counts as absent, so {@code error=} cannot select the dead letters without an error. */
    private static final Field<Boolean> WITHOUT_ERROR = Field.flag(
                    "without_error", "Only those for which no error was reported")
            .orElse(false);

    private static final String MESSAGE = "/api/messages/{vhost}/{ref}";
    private static final String QUEUE = "/api/queues/{vhost}/{name}";

    private final History history;

    public Looking(Desk desk) {
        this.history = desk.backstage().history();
    }

    public List<Route> routes() {
        return List.of(
                Route.get(
                                "/api/messages/{vhost}",
                                Access.MANAGEMENT,
                                "Searches messages, newest first. A page may be short and still have a 'next'")
                        .query(Filters.FIELDS)
                        .query(LIMIT, CURSOR)
                        .to(this::search),
                Route.get(MESSAGE, Access.MANAGEMENT, "A message with its properties, body and timeline")
                        .to(call -> read(
                                call, reading -> Reply.json(Stories.page(storyOf(call, reading), reading.contents())))),
                Route.get(MESSAGE + "/body", Access.MANAGEMENT, "A message's whole body")
                        .produces("application/octet-stream")
                        .to(call -> read(call, reading -> body(storyOf(call, reading), reading.contents()))),
                Route.get(QUEUE + "/oldest", Access.MANAGEMENT, "The messages that have been in a queue longest")
                        .query(LIMIT)
                        .to(call -> report(call, Looking::oldest)),
                Route.get(
                                QUEUE + "/slowest",
                                Access.MANAGEMENT,
                                "The messages that took longest from entering a queue to their ack; by default of the last hour")
                        .query(LIMIT, Filters.FROM)
                        .to(call -> report(call, Looking::slowest)),
                Route.get(QUEUE + "/keys", Access.MANAGEMENT, "The order keys with the most messages waiting")
                        .query(LIMIT)
                        .to(call -> report(call, Looking::keys)),
                Route.get(QUEUE + "/dead", Access.MANAGEMENT, "A queue's dead letters, grouped by what killed them")
                        .to(call -> report(call, Looking::dead)),
                Route.get(
                                QUEUE + "/dead/letters",
                                Access.MANAGEMENT,
                                "A page of a queue's dead letters, in the queue's order")
                        .query(Page.PARAMETERS)
                        .query(Filters.DIED_IN, Filters.REASON, Filters.ERROR, WITHOUT_ERROR)
                        .to(call -> report(call, Looking::letters)));
    }

    private CompletableFuture<Reply> search(Call call) {
        Filter filter = Filters.read(call.query());
        int limit = call.query().get(LIMIT);
        Cursor from = Objects.requireNonNullElse(call.query().find(CURSOR), Cursor.START);
        return read(call, reading -> {
            ObjectNode page = Json.object();
            ArrayNode items = page.putArray("items");
            Cursor next = Search.run(
                    reading,
                    filter,
                    from,
                    story -> items.add(Stories.item(story, reading.contents(), filter.queue()))
                                    .size()
                            < limit,
                    inTime());
            return Reply.json(page.put("next", next == null ? null : next.toString()));
        });
    }

    private static Story storyOf(Call call, Reading reading) {
        if (!REF.matcher(call.path("ref")).matches()) {
            throw HttpError.notFound("no such message: a ref is a number that a search gave");
        }
        return Refs.storyOf(reading, Long.parseLong(call.path("ref")));
    }

    private static Reply body(Story story, Contents contents) {
        story.bodyAccess().require();
        Reply.Streamed writer = out -> {
            long missingBytes = story.message().bodyBytes();
            for (Iterator<byte[]> pieces = contents.body(story.message()).iterator(); pieces.hasNext(); ) {
                byte[] piece = pieces.next();
                out.write(piece);
                missingBytes -= piece.length;
            }
            if (missingBytes > 0) {
                throw new IOException("a part of the body has left history");
            }
        };
        return Reply.stream("application/octet-stream", writer).asDownload("message-" + story.ref());
    }

    private static ObjectNode oldest(QueueReport report, Input query, Reading reading) {
        return timed(report.oldest(query.get(LIMIT)), "age_ms", report, reading);
    }

    private static ObjectNode slowest(QueueReport report, Input query, Reading reading) {
        long fromMillis = Objects.requireNonNullElse(
                query.find(Filters.FROM), reading.desk().nowMillis() - SLOWEST_SINCE.toMillis());
        QueueReport.Slowest slowest = report.slowest(query.get(LIMIT), fromMillis);
        return timed(slowest.messages(), "took_ms", report, reading).put("since", Json.time(slowest.sinceMillis()));
    }

    private static ObjectNode keys(QueueReport report, Input query, Reading unused) {
        return Json.object()
                .set(
                        "items",
                        Json.array(
                                report.stuckKeys(query.get(LIMIT)),
                                key -> Json.object()
                                        .put("key", key.key())
                                        .put("waiting", key.waiting())
                                        .put("since", Json.time(key.sinceMillis()))
                                        .put("holder", Stories.word(key.holder()))));
    }

    private static ObjectNode dead(QueueReport report, Input unusedQuery, Reading unused) {
        QueueReport.Deaths deaths = report.deaths();
        return Json.object()
                .put("queue", deaths.queue())
                .put(
                        "examined",
                        deaths.groups().stream()
                                .mapToLong(QueueReport.Group::count)
                                .sum())
                .put("total", deaths.total())
                .set(
                        "groups",
                        Json.array(
                                deaths.groups(),
                                group -> Json.object()
                                        .put("died_in", group.kind().diedIn())
                                        .put("reason", group.kind().reason())
                                        .put("error", group.kind().error())
                                        .put("example_error", group.exampleError())
                                        .put("count", group.count())
                                        .put("first_at", Json.time(group.firstAtMillis()))
                                        .put("last_at", Json.time(group.lastAtMillis()))
                                        .put("example", String.valueOf(group.exampleRef()))));
    }

    private static ObjectNode letters(QueueReport report, Input query, Reading reading) {
        Page page = Page.of(query);
        String diedIn = query.find(Filters.DIED_IN);
        String reason = query.find(Filters.REASON);
        String error = query.find(Filters.ERROR);
        String wanted = query.get(WITHOUT_ERROR) ? "" : error;
        boolean takesAll = diedIn == null && reason == null && wanted == null;
        QueueReport.Letters letters =
                report.letters(takesAll ? null : kind -> kind.is(diedIn, reason, wanted), page.offset(), page.size());
        ArrayNode items = Json.array(
                letters.shown(),
                letter -> Stories.item(letter.story(), reading.contents(), letters.queue(), letter.entry())
                        .put("died_at", Json.time(letter.entry().enteredAtMillis())));
        return page.json(items, letters.chosenCount(), letters.total()).put("queue", letters.queue());
    }

    private static ObjectNode timed(
            List<QueueReport.Timed> messages, String field, QueueReport report, Reading reading) {
        return Json.object()
                .set(
                        "items",
                        Json.array(
                                messages,
                                timed -> Stories.item(timed.story(), reading.contents(), report.queue(), timed.entry())
                                        .put(field, timed.millis())));
    }

    private CompletableFuture<Reply> report(Call call, Rendering rendering) {
        return read(
                call,
                reading -> Reply.json(
                        rendering.of(new QueueReport(reading, call.path("name"), inTime()), call.query(), reading)));
    }

    private CompletableFuture<Reply> read(Call call, Function<Reading, Reply> look) {
        return history.read(call.caller().name(), call.virtualHost(), look);
    }

    private static BooleanSupplier inTime() {
        long startNanos = System.nanoTime();
        return () -> System.nanoTime() - startNanos < SCAN_TIME.toNanos();
    }

    private interface Rendering {
        ObjectNode of(QueueReport report, Input query, Reading reading);
    }
}
