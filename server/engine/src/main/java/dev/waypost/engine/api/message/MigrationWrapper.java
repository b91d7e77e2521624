package dev.waypost.engine.api.message;

import dev.waypost.engine.api.refusal.Refusal;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;

/**
 * The format in which a message is migrated unchanged from another broker. The wrapper's body is the
 * message's body. Its header {@link #HEADER} holds the message's exchange and routing key as two short
 * strings, and then its properties.
 */
public final class MigrationWrapper {
    public static final String HEADER = "x-moved-message";

    /** The prefix of the exchanges that unwrap messages. On other exchanges the header has no special meaning. */
    public static final String EXCHANGE_PREFIX = "waypost.migrate.";

    /** These two headers require the queue to have room for so many messages and bytes. A dry run sets them. */
    public static final String ROOM_MESSAGES = "x-room-messages";

    public static final String ROOM_BYTES = "x-room-bytes";

    /** The most that {@code max-header-nesting} can be. */
    private static final int MAX_HEADER_DEPTH = 1000;

    private MigrationWrapper() {}

    public static boolean isWrapper(String exchange, Message message) {
        return exchange.startsWith(EXCHANGE_PREFIX) && message.headers().get(HEADER) != null;
    }

    /** The properties of a wrapper. Both buffers are as on the wire. */
    public static MessageProperties around(ByteBuffer destination, ByteBuffer properties) {
        byte[] head = ByteBuffer.allocate(destination.remaining() + properties.remaining())
                .put(destination)
                .put(properties)
                .array();
        return MessageProperties.NONE.withHeaders(FieldTable.EMPTY.with(HEADER, FieldValue.of(FieldType.BYTES, head)));
    }

    /** The message that the value of the header and a body make up. */
    public static Message unwrap(byte[] head, ByteBuffer body) {
        ByteBuffer in = ByteBuffer.wrap(head);
        try {
            return Message.of(
                    WireStrings.copy(takeDestination(in)), MessageProperties.parse(in, MAX_HEADER_DEPTH), body);
        } catch (BufferUnderflowException | Refusal malformed) {
            throw Refusal.preconditionFailed(
                    "invalid header '%s': expected an exchange, a routing key and properties".formatted(HEADER));
        }
    }

    /** Moves past an exchange and a routing key, and returns them. */
    public static ByteBuffer takeDestination(ByteBuffer in) {
        int start = in.position();
        WireStrings.shortBytes(in);
        WireStrings.shortBytes(in);
        return in.slice(start, in.position() - start);
    }
}
