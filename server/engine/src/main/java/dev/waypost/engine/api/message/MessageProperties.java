package dev.waypost.engine.api.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.engine.api.refusal.ReplyCode;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A message's properties as they arrived: a word of flags, then the value of each that is present. Immutable. */
public final class MessageProperties {
    public static final MessageProperties NONE = new MessageProperties(new byte[Short.BYTES]);

    private static final List<MessageProperty> IN_ORDER = List.of(MessageProperty.values());
    private static final int UNUSED_FLAGS = 0b11;

    private final byte[] bytes;
    private final int flags;
    private @Nullable FieldTable headers;

    MessageProperties(byte[] bytes) {
        this.bytes = bytes;
        this.flags = ByteBuffer.wrap(bytes).getShort();
    }

    /** Reads a client's properties, which are all that remains of the buffer. */
    public static MessageProperties parse(ByteBuffer in, int maxHeaderDepth) {
        MessageProperties properties = new MessageProperties(check(WireStrings.copy(in)));
        if (properties.has(MessageProperty.HEADERS)) {
            FieldTable.check(properties.content(MessageProperty.HEADERS), maxHeaderDepth);
        }
        return properties;
    }

    public int sizeBytes() {
        return bytes.length;
    }

    public boolean has(MessageProperty property) {
        return (flags & property.flag()) != 0;
    }

    /** The value of a property that is a string. */
    public @Nullable String text(MessageProperty property) {
        return has(property) ? new String(WireStrings.copy(content(property)), UTF_8) : null;
    }

    public byte @Nullable [] bytes(MessageProperty property) {
        return has(property) ? WireStrings.copy(content(property)) : null;
    }

    public int priority() {
        return has(MessageProperty.PRIORITY)
                ? Byte.toUnsignedInt(content(MessageProperty.PRIORITY).get())
                : 0;
    }

    public OptionalLong timestampSeconds() {
        return has(MessageProperty.TIMESTAMP)
                ? OptionalLong.of(content(MessageProperty.TIMESTAMP).getLong())
                : OptionalLong.empty();
    }

    public FieldTable headers() {
        if (headers == null) {
            headers = has(MessageProperty.HEADERS)
                    ? FieldTable.ofChecked(WireStrings.copy(content(MessageProperty.HEADERS)))
                    : FieldTable.EMPTY;
        }
        return headers;
    }

    public MessageProperties withHeaders(FieldTable table) {
        return replace(MessageProperty.HEADERS, WireStrings.encodeLong(table.bytes()));
    }

    /** Sets a property that is a string. */
    public MessageProperties with(MessageProperty property, String text) {
        return replace(property, WireStrings.encodeShort(text));
    }

    /** The same, for at most 255 bytes that need not be text. */
    public MessageProperties with(MessageProperty property, byte[] content) {
        return replace(
                property,
                ByteBuffer.allocate(1 + content.length)
                        .put((byte) content.length)
                        .put(content)
                        .array());
    }

    public MessageProperties withPriority(int priority) {
        return replace(MessageProperty.PRIORITY, new byte[] {(byte) priority});
    }

    public MessageProperties withDeliveryMode(int mode) {
        return replace(MessageProperty.DELIVERY_MODE, new byte[] {(byte) mode});
    }

    public MessageProperties withTimestamp(long epochSeconds) {
        return replace(
                MessageProperty.TIMESTAMP,
                ByteBuffer.allocate(Long.BYTES).putLong(epochSeconds).array());
    }

    public MessageProperties without(MessageProperty property) {
        return replace(property, new byte[0]);
    }

    byte[] encoded() {
        return bytes;
    }

    private ByteBuffer content(MessageProperty property) {
        return property.readContent(at(property));
    }

    private ByteBuffer at(MessageProperty wanted) {
        ByteBuffer in = ByteBuffer.wrap(bytes).position(Short.BYTES);
        for (MessageProperty property : IN_ORDER) {
            if (property == wanted) {
                break;
            }
            if (has(property)) {
                property.readContent(in);
            }
        }
        return in;
    }

    private MessageProperties replace(MessageProperty property, byte[] encoded) {
        ByteBuffer rest = at(property);
        int start = rest.position();
        if (has(property)) {
            property.readContent(rest);
        }
        int newFlags = encoded.length == 0 ? flags & ~property.flag() : flags | property.flag();
        return new MessageProperties(ByteBuffer.allocate(start + encoded.length + rest.remaining())
                .put(bytes, 0, start)
                .put(encoded)
                .put(rest)
                .putShort(0, (short) newFlags)
                .array());
    }

    private static byte[] check(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        try {
            int flags = in.getShort();
            for (MessageProperty property : IN_ORDER) {
                if ((flags & property.flag()) != 0) {
                    property.readContent(in);
                }
            }
            if ((flags & UNUSED_FLAGS) == 0 && !in.hasRemaining()) {
                return bytes;
            }
        } catch (BufferUnderflowException truncated) {
            throw ReplyCode.FRAME_ERROR.because("a property runs past the end of the content header");
        }
        throw ReplyCode.FRAME_ERROR.because("the content header holds more than the properties of a message");
    }
}
