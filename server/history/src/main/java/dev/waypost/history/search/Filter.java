package dev.waypost.history.search;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Property;
import dev.waypost.engine.shelf.Shelf;
import dev.waypost.history.index.Term;
import dev.waypost.history.story.BodyAccess;
import dev.waypost.history.story.Contents;
import dev.waypost.history.story.State;
import dev.waypost.history.story.Story;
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
public record Filter(
        @Nullable String any,
        @Nullable String id,
        @Nullable String key,
        @Nullable String correlation,
        @Nullable String exchange,
        @Nullable String queue,
        @Nullable State state,
        long fromMillis,
        long toMillis,
        @Nullable String text,
        @Nullable String transaction) {
    public static final Filter ALL =
            new Filter(null, null, null, null, null, null, null, Long.MIN_VALUE, Long.MAX_VALUE, null, null);

    public static Filter read(Decoder in) {
        return new Filter(
                in.optional(Decoder::text),
                in.optional(Decoder::text),
                in.optional(Decoder::text),
                in.optional(Decoder::text),
                in.optional(Decoder::text),
                in.optional(Decoder::text),
                in.optional(state -> State.valueOf(state.text())),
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

    public Filter inState(State other) {
        return new Filter(any, id, key, correlation, exchange, queue, other, fromMillis, toMillis, text, transaction);
    }

    /** For a search by an id or a key: the terms of which a match must have one. Otherwise empty. */
    List<Long> namingTerms() {
        if (id != null) {
            return List.of(Term.ID.of(id));
        }
        if (transaction != null) {
            return List.of(Term.TRANSACTION.of(transaction));
        }
        if (correlation != null) {
            return List.of(Term.CORRELATION.of(correlation));
        }
        if (key != null) {
            return List.of(Term.KEY.of(key));
        }
        return any == null
                ? List.of()
                : List.of(Term.ID.of(any), Term.KEY.of(any), Term.CORRELATION.of(any), Term.TRANSACTION.of(any));
    }

    /** Checks the conditions that need only the message, and not its trace. */
    boolean admits(Message message, Contents contents) {
        String messageId = message.properties().text(Property.MESSAGE_ID);
        String correlationId = message.properties().text(Property.CORRELATION_ID);
        String transactionId = message.notes().transactionId();
        String orderKey = key == null && any == null ? null : Shelf.orderKeyText(message);
        return is(id, messageId)
                && is(correlation, correlationId)
                && is(transaction, transactionId)
                && is(key, orderKey)
                && (is(any, messageId)
                        || is(any, correlationId)
                        || is(any, orderKey)
                        || is(any, transactionId.isEmpty() ? null : transactionId))
                && (text == null || holds(contents.body(message), text));
    }

    boolean admits(Story story) {
        boolean inState = queue == null
                ? state == null || story.states().contains(state)
                : story.queues().containsKey(queue) && is(state, story.queues().get(queue));
        // A text match would reveal part of the body, so it counts only if the user may read the body.
        return inState
                && (text == null || story.bodyAccess() == BodyAccess.ALLOWED)
                && is(exchange, story.message().exchange())
                && story.publishedAtMillis() >= fromMillis
                && story.publishedAtMillis() <= toMillis;
    }

    private static <T> boolean is(@Nullable T wanted, @Nullable T actual) {
        return wanted == null || wanted.equals(actual);
    }

    /** Each part of the body is searched together with the end of the previous part. */
    private static boolean holds(Stream<byte[]> pieces, String text) {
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
