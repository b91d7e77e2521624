package dev.waypost.engine.api.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.engine.api.refusal.Refusal;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;

/**
 * AMQP's length-prefixed strings. A length is checked against what is there before anything is allocated, and one
 * that claims too much ends in a {@link BufferUnderflowException}.
 */
public final class WireStrings {
    public static final int MAX_SHORT_BYTES = 255;

    private WireStrings() {}

    public static ByteBuffer take(ByteBuffer in, int length) {
        if (length < 0 || length > in.remaining()) {
            throw new BufferUnderflowException();
        }
        ByteBuffer taken = in.slice(in.position(), length);
        in.position(in.position() + length);
        return taken;
    }

    public static ByteBuffer shortBytes(ByteBuffer in) {
        return take(in, Byte.toUnsignedInt(in.get()));
    }

    public static ByteBuffer longBytes(ByteBuffer in) {
        return take(in, in.getInt());
    }

    static String shortText(ByteBuffer in) {
        byte[] bytes = new byte[Byte.toUnsignedInt(in.get())];
        in.get(bytes);
        return new String(bytes, UTF_8);
    }

    public static byte[] copy(ByteBuffer content) {
        byte[] bytes = new byte[content.remaining()];
        content.get(content.position(), bytes);
        return bytes;
    }

    /** A short string with its length, cut after the last whole character that fits. */
    public static byte[] encodeShort(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        int length = fittingLength(bytes, MAX_SHORT_BYTES);
        return ByteBuffer.allocate(1 + length)
                .put((byte) length)
                .put(bytes, 0, length)
                .array();
    }

    /** As many whole characters as fit in so many bytes. */
    public static String truncate(String text, int maxBytes) {
        byte[] bytes = text.getBytes(UTF_8);
        return new String(bytes, 0, fittingLength(bytes, maxBytes), UTF_8);
    }

    static byte[] encodeLong(byte[] content) {
        return ByteBuffer.allocate(Integer.BYTES + content.length)
                .putInt(content.length)
                .put(content)
                .array();
    }

    /** Refuses a name that AMQP could not carry. */
    public static void checkName(String ofWhat, String name) {
        if (name.isEmpty() || name.getBytes(UTF_8).length > MAX_SHORT_BYTES) {
            throw Refusal.preconditionFailed("the name of %s has 1 to %d bytes".formatted(ofWhat, MAX_SHORT_BYTES));
        }
    }

    private static int fittingLength(byte[] utf8, int maxBytes) {
        int length = Math.min(utf8.length, maxBytes);
        while (length < utf8.length && (utf8[length] & 0xC0) == 0x80) {
            length--;
        }
        return length;
    }
}
