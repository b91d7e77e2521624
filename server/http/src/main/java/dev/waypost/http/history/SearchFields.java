package dev.waypost.http.history;

import dev.waypost.history.search.SearchFilter;
import dev.waypost.history.trace.MessageState;
import dev.waypost.http.json.ApiField;
import dev.waypost.http.json.JsonInput;
import java.util.List;
import java.util.Objects;

/** The parameters of a search, which are also the filter of a bulk action. */
final class SearchFields {
    private static final int MAX_TEXT_BYTES = 1024;
    /** An order key is a header, and may be longer than AMQP's short strings. */
    private static final int MAX_KEY_BYTES = 4096;

    private static final ApiField<String> ANY =
            ApiField.text("q", MAX_KEY_BYTES, "A message id, order key, correlation id or two-phase id");
    private static final ApiField<String> ID = ApiField.shortText("id", "The message_id");
    private static final ApiField<String> KEY = ApiField.text("key", MAX_KEY_BYTES, "The order key");
    private static final ApiField<String> CORRELATION = ApiField.shortText("correlation", "The correlation_id");
    private static final ApiField<String> EXCHANGE = ApiField.shortText(
                    "exchange", "The exchange; amq.default for the nameless one")
            .map((name, place) -> name.equals("amq.default") ? "" : name);
    private static final ApiField<String> QUEUE = ApiField.shortText("queue", "A queue that it was routed to");
    private static final ApiField<MessageState> STATE =
            ApiField.choice("state", MessageState.class, "Its state; with a queue, in that queue");
    static final ApiField<Long> FROM = ApiField.time("from", "Not before this time");
    private static final ApiField<Long> TO = ApiField.endTime("to", "Not after this time");
    private static final ApiField<String> TEXT =
            ApiField.text("text", MAX_TEXT_BYTES, "A part of the body, in any letter case");

    private static final ApiField<String> TRANSACTION =
            ApiField.shortText("transaction", "The two-phase transaction that it was prepared in");

    // These filter a queue's dead letters.
    static final ApiField<String> DIED_IN = ApiField.shortText("died_in", "Only those that died in this queue");
    static final ApiField<String> REASON = ApiField.shortText("reason", "Only those that died for this reason");
    static final ApiField<String> ERROR =
            ApiField.text("error", 8192, "Only those whose error has this first line, or is in the group of this name");

    static final List<ApiField<?>> FIELDS =
            List.of(ANY, ID, KEY, CORRELATION, TRANSACTION, EXCHANGE, QUEUE, STATE, FROM, TO, TEXT);

    private SearchFields() {}

    static SearchFilter read(JsonInput given) {
        long fromMillis = Objects.requireNonNullElse(given.find(FROM), Long.MIN_VALUE);
        long toMillis = Objects.requireNonNullElse(given.find(TO), Long.MAX_VALUE);
        if (toMillis < fromMillis) {
            throw given.invalid(TO, "is before 'from'");
        }
        String text = given.find(TEXT);
        return new SearchFilter(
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
