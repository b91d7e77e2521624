package dev.waypost.http.history;

import dev.waypost.history.search.Filter;
import dev.waypost.history.story.State;
import dev.waypost.http.json.Field;
import dev.waypost.http.json.Input;
import java.util.List;
import java.util.Objects;

/** The parameters of a search, which are also the filter of a bulk action. */
final class Filters {
    private static final int MAX_TEXT_BYTES = 1024;
    /** An order key is a header, and may be longer than AMQP's short strings. */
    private static final int MAX_KEY_BYTES = 4096;

    private static final Field<String> ANY =
            Field.text("q", MAX_KEY_BYTES, "A message id, order key, correlation id or two-phase id");
    private static final Field<String> ID = Field.shortText("id", "The message_id");
    private static final Field<String> KEY = Field.text("key", MAX_KEY_BYTES, "The order key");
    private static final Field<String> CORRELATION = Field.shortText("correlation", "The correlation_id");
    private static final Field<String> EXCHANGE = Field.shortText(
                    "exchange", "The exchange; amq.default for the nameless one")
            .map((name, place) -> name.equals("amq.default") ? "" : name);
    private static final Field<String> QUEUE = Field.shortText("queue", "A queue that it was routed to");
    private static final Field<State> STATE =
            Field.choice("state", State.class, "Its state; with a queue, in that queue");
    static final Field<Long> FROM = Field.time("from", "Not before this time");
    private static final Field<Long> TO = Field.endTime("to", "Not after this time");
    private static final Field<String> TEXT =
            Field.text("text", MAX_TEXT_BYTES, "A part of the body, in any letter case");

    private static final Field<String> TRANSACTION =
            Field.shortText("transaction", "The two-phase transaction that it was prepared in");

    // These filter a queue's dead letters.
    static final Field<String> DIED_IN = Field.shortText("died_in", "Only those that died in this queue");
    static final Field<String> REASON = Field.shortText("reason", "Only those that died for this reason");
    static final Field<String> ERROR =
            Field.text("error", 8192, "Only those whose error has this first line, or is in the group of this name");

    static final List<Field<?>> FIELDS =
            List.of(ANY, ID, KEY, CORRELATION, TRANSACTION, EXCHANGE, QUEUE, STATE, FROM, TO, TEXT);

    private Filters() {}

    static Filter read(Input given) {
        long fromMillis = Objects.requireNonNullElse(given.find(FROM), Long.MIN_VALUE);
        long toMillis = Objects.requireNonNullElse(given.find(TO), Long.MAX_VALUE);
        if (toMillis < fromMillis) {
            throw given.bad(TO, "is before 'from'");
        }
        String text = given.find(TEXT);
        return new Filter(
                given.find(ANY),
                given.find(ID),
                given.find(KEY),
                given.find(CORRELATION),
                given.find(EXCHANGE),
                given.find(QUEUE),
                given.find(STATE),
                fromMillis,
                toMillis,
                text == null || text.isEmpty() ? null : text,
                given.find(TRANSACTION));
    }
}
