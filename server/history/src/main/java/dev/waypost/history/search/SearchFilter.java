package dev.waypost.history.search;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperty;
import dev.waypost.history.index.IndexTerm;
import dev.waypost.history.trace.BodyAccess;
import dev.waypost.history.trace.MessageReader;
import dev.waypost.history.trace.MessageState;
import dev.waypost.history.trace.MessageTrace;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The conditions of a search. A null component matches all.
 *
 * @param any an id, an order key, a correlation id or the id of a two-phase transaction
 * @param state if there is a queue too, the message's state in that one
 * @param fromMillis with {@code toMillis}, when it was published; both are included
 * @param text a part of the body, in any letter case
 * @param transaction the id of the two-phase transaction that it was prepared in
 */
public record SearchFilter(
        @Nullable String any,
        @Nullable String id,
        @Nullable String key,
        @Nullable String correlation,
        @Nullable String exchange,
        @Nullable String queue,
        @Nullable MessageState state,
        long fromMillis,
        long toMillis,
        @Nullable String text,
        @Nullable String transaction) {
    public static final SearchFilter ALL =
            new SearchFilter(null, null, null, null, null, null, null, Long.MIN_VALUE, Long.MAX_VALUE, null, null);

    public static SearchFilter read(Decoder in) {
        return new SearchFilter(
                in.optional(Decoder::text),
                in.optional(Decoder::text),
                in.optional(Decoder::text),
                in.optional(Decoder::text),
                in.optional(Decoder::text),
                in.optional(Decoder::text),
                in.optional(state -> MessageState.valueOf(state.text())),
                in.number(),
                in.number(),
                in.optional(Decoder::text),
                in.optional(Decoder::text));
    }

    public void writeTo(Encoder out) {
        out.optionalText(any).optionalText(id).optionalText(key).optionalText(correlation);
        out.optionalText(exchange).optionalText(queue).optionalText(state == null ? null : state.name());
        out.number(fromMillis).number(toMillis).optionalText(text).optionalText(transaction);
    }

    public SearchFilter inState(MessageState other) {
        return new SearchFilter(
                any, id, key, correlation, exchange, queue, other, fromMillis, toMillis, text, transaction);
    }

    /** For a search by an id or a key: the terms of which a match must have one. Otherwise empty. */
    List<Long> identifyingTerms() {
        if (id != null) {
            return List.of(IndexTerm.ID.of(id));
        }
        if (transaction != null) {
            return List.of(IndexTerm.TRANSACTION.of(transaction));
        }
        if (correlation != null) {
            return List.of(IndexTerm.CORRELATION.of(correlation));
        }
        if (key != null) {
            return List.of(IndexTerm.KEY.of(key));
        }
        return any == null
                ? List.of()
                : List.of(
                        IndexTerm.ID.of(any),
                        IndexTerm.KEY.of(any),
                        IndexTerm.CORRELATION.of(any),
                        IndexTerm.TRANSACTION.of(any));
    }

    /** Checks the conditions that need only the message, and not its trace. */
    boolean matches(Message message, MessageReader messages) {
        String messageId = message.properties().text(MessageProperty.MESSAGE_ID);
        String correlationId = message.properties().text(MessageProperty.CORRELATION_ID);
        String transactionId = message.annotations().transactionId();
        String orderKey = key == null && any == null ? null : message.orderKeyText();
        return isUnsetOrEqual(id, messageId)
                && isUnsetOrEqual(correlation, correlationId)
                && isUnsetOrEqual(transaction, transactionId)
                && isUnsetOrEqual(key, orderKey)
                && (isUnsetOrEqual(any, messageId)
                        || isUnsetOrEqual(any, correlationId)
                        || isUnsetOrEqual(any, orderKey)
                        || isUnsetOrEqual(any, transactionId.isEmpty() ? null : transactionId))
                && (text == null || containsText(messages.body(message), text));
    }

    boolean matches(MessageTrace trace) {
        boolean inState = queue == null
                ? state == null || trace.states().contains(state)
                : trace.queues().containsKey(queue)
                        && isUnsetOrEqual(state, trace.queues().get(queue));
        // A text match would reveal part of the body, so it counts only if the user may read the body.
        return inState
                && (text == null || trace.bodyAccess() == BodyAccess.ALLOWED)
                && isUnsetOrEqual(exchange, trace.message().exchange())
                && trace.publishedAtMillis() >= fromMillis
                && trace.publishedAtMillis() <= toMillis;
    }

    private static <T> boolean isUnsetOrEqual(@Nullable T wanted, @Nullable T actual) {
        return wanted == null || wanted.equals(actual);
    }

    /** Each part of the body is searched together with the end of the previous part. */
    private static boolean containsText(Stream<byte[]> pieces, String text) {
        String wanted = text.toLowerCase(Locale.ROOT);
        int overlapBytes = 4 * text.length();
        byte[] before = new byte[0];
        for (Iterator<byte[]> next = pieces.iterator(); next.hasNext(); ) {
            byte[] piece = next.next();
            byte[] joined = ByteBuffer.allocate(before.length + piece.length)
                    .put(before)
                    .put(piece)
                    .array();
            if (new String(joined, UTF_8).toLowerCase(Locale.ROOT).contains(wanted)) {
                return true;
            }
            before = Arrays.copyOfRange(joined, Math.max(0, joined.length - overlapBytes), joined.length);
        }
        return false;
    }
}
