package dev.waypost.bus.internal.store.history;

import static java.util.Objects.requireNonNull;

import dev.waypost.bus.internal.input.Digest;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Headers;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * A message that has failed: a dead letter, or one that never reached a broker and has no group.
 *
 * @param envelope without its body
 * @param deadQueue where the message itself is; null if the table has the only copy
 * @param copies how many letters in the dead queue are this message
 * @param application the application whose broker has the message or is to get it; null if that is not known
 */
public record FailedMessage(
        long id,
        Envelope envelope,
        @Nullable String group,
        @Nullable String deadQueue,
        int copies,
        @Nullable Long application) {
    /** The header that names the queue that a dead letter goes back to. */
    public static final String QUEUE = ":queue";

    /** Copies of one message in one dead queue have the same id. A message without an id is known by its body. */
    public static long idOf(Envelope letter, String deadQueue) {
        String identity = letter.has(Headers.NO_ID)
                ? Digest.hex(new String(letter.body(), StandardCharsets.ISO_8859_1))
                : letter.id();
        return Digest.number(deadQueue, brokerGroupOf(letter), letter.topic(), identity) >>> 1;
    }

    static String brokerGroupOf(Envelope letter) {
        return letter.headers().getOrDefault(Headers.BROKER_GROUP, "");
    }

    public String brokerGroup() {
        return brokerGroupOf(envelope);
    }

    public String queue() {
        return requireNonNull(envelope.header(QUEUE));
    }
}
