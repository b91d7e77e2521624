package dev.waypost.engine.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.field.Wire;
import dev.waypost.engine.refusal.ReplyCode;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A message's properties as they arrived: a word of flags, then the value of each that is present. Immutable. */
public final class Properties {
    public static final Properties NONE = new Properties(new byte[Short.BYTES]);

    private static final List<Property> IN_ORDER = List.of(Property.values());
    private static final int UNUSED_FLAGS = 0b11;

    private final byte[] bytes;
    private final int flags;
    private @Nullable FieldTable headers;

    Properties(byte[] bytes) {
        this.bytes = bytes;
        this.flags = ByteBuffer.wrap(bytes).getShort();
    }

    /** Reads a client's properties, which are all that remains of the buffer. */
    public static Properties parse(ByteBuffer in, int maxHeaderDepth) {
        Properties properties = new Properties(check(Wire.copy(in)));
        if (properties.has(Property.HEADERS)) {
            FieldTable.check(properties.content(Property.HEADERS), maxHeaderDepth);
        }
        return properties;
    }

    public int sizeBytes() {
        return bytes.length;
    }

    public boolean has(Property property) {
        return (flags & property.flag()) != 0;
    }

    /** The value of a property that is a string. */
    public @Nullable String text(Property property) {
        return has(property) ? new String(Wire.copy(content(property)), UTF_8) : null;
    }

    public byte @Nullable [] bytes(Property property) {
        return has(property) ? Wire.copy(content(property)) : null;
    }

    public int priority() {
        return has(Property.PRIORITY)
                ? Byte.toUnsignedInt(content(Property.PRIORITY).get())
                : 0;
    }

    public OptionalLong timestampSeconds() {
        return has(Property.TIMESTAMP)
                ? OptionalLong.of(content(Property.TIMESTAMP).getLong())
                : OptionalLong.empty();
    }

    public FieldTable headers() {
        if (headers == null) {
            headers = has(Property.HEADERS)
                    ? FieldTable.ofChecked(Wire.copy(content(Property.HEADERS)))
                    : FieldTable.EMPTY;
        }
        return headers;
    }

    public Properties withHeaders(FieldTable table) {
        return replace(Property.HEADERS, Wire.encodeLong(table.bytes()));
    }

    /** Sets a property that is a string. */
    public Properties with(Property property, String text) {
        return replace(property, Wire.encodeShort(text));
    }

    /** The same, for at most 255 bytes that need not be text. */
    public Properties with(Property property, byte[] content) {
        return replace(
                property,
                ByteBuffer.allocate(1 + content.length)
                        .put((byte) content.length)
                        .put(content)
                        .array());
    }

    public Properties withPriority(int priority) {
        return replace(Property.PRIORITY, new byte[] {(byte) priority});
    }

    public Properties withDeliveryMode(int mode) {
        return replace(Property.DELIVERY_MODE, new byte[] {(byte) mode});
    }

    public Properties withTimestamp(long epochSeconds) {
        return replace(
                Property.TIMESTAMP,
                ByteBuffer.allocate(Long.BYTES).putLong(epochSeconds).array());
    }

    public Properties without(Property property) {
        return replace(property, new byte[0]);
    }

    byte[] encoded() {
        return bytes;
    }

    private ByteBuffer content(Property property) {
        return property.readContent(at(property));
    }

    private ByteBuffer at(Property wanted) {
        ByteBuffer in = ByteBuffer.wrap(bytes).position(Short.BYTES);
        for (Property property : IN_ORDER) {
            if (property == wanted) {
                break;
            }
            if (has(property)) {
                property.readContent(in);
            }
        }
        return in;
    }

    private Properties replace(Property property, byte[] encoded) {
        ByteBuffer rest = at(property);
        int start = rest.position();
        if (has(property)) {
            property.readContent(rest);
        }
        int newFlags = encoded.length == 0 ? flags & ~property.flag() : flags | property.flag();
        return new Properties(ByteBuffer.allocate(start + encoded.length + rest.remaining())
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
            for (Property property : IN_ORDER) {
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
