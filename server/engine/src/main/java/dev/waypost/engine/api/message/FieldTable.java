package dev.waypost.engine.api.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ReplyCode;
import java.io.ByteArrayOutputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** An immutable AMQP field table. It is validated once, on arrival, and a field is decoded only when asked for. */
public final class FieldTable {
    public static final FieldTable EMPTY = new FieldTable(new byte[0]);

    private final byte[] bytes;

    private FieldTable(byte[] bytes) {
        this.bytes = bytes;
    }

    /** Reads a client's table, given without its length. */
    public static FieldTable parse(ByteBuffer content, int maxDepth) {
        check(content, maxDepth);
        return ofChecked(WireStrings.copy(content));
    }

    /** Takes over bytes that have passed {@link #check} before. */
    public static FieldTable ofChecked(byte[] bytes) {
        return bytes.length == 0 ? EMPTY : new FieldTable(bytes);
    }

    /** Refuses a table that is malformed or nested too deeply. The table itself is at depth 1. */
    public static void check(ByteBuffer content, int maxDepth) {
        try {
            checkValues(content.duplicate(), true, 1, maxDepth);
        } catch (BufferUnderflowException truncated) {
            throw ReplyCode.FRAME_ERROR.because("a field runs past the end of its table");
        }
    }

    /** The encoded fields, without the table's length. The caller must not change the array. */
    public byte[] bytes() {
        return bytes;
    }

    public boolean isEmpty() {
        return bytes.length == 0;
    }

    public @Nullable FieldValue get(String name) {
        if (isEmpty()) {
            return null;
        }
        byte[] wanted = name.getBytes(UTF_8);
        for (ByteBuffer in = ByteBuffer.wrap(bytes);
                in.hasRemaining();
                FieldType.read(in).skipContent(in)) {
            int start = in.position() + 1;
            int end = start + Byte.toUnsignedInt(in.get());
            in.position(end);
            if (Arrays.equals(bytes, start, end, wanted, 0, wanted.length)) {
                return FieldValue.read(in);
            }
        }
        return null;
    }

    /** Null unless the field is there and is a string. */
    public @Nullable String text(String name) {
        FieldValue value = get(name);
        return value == null ? null : value.text();
    }

    public boolean isTrue(String name) {
        FieldValue value = get(name);
        return value != null && value.isTrue();
    }

    /** The fields by name, in order of name. Of two with one name, the first counts. */
    public NavigableMap<String, FieldValue> toMap() {
        return putInto(new TreeMap<>());
    }

    /** The same, in the order in which they were sent. */
    public Map<String, FieldValue> inOrder() {
        return putInto(new LinkedHashMap<>());
    }

    private <M extends Map<String, FieldValue>> M putInto(M fields) {
        for (ByteBuffer in = ByteBuffer.wrap(bytes); in.hasRemaining(); ) {
            fields.putIfAbsent(WireStrings.shortText(in), FieldValue.read(in));
        }
        return fields;
    }

    /** The form in which two tables with the same fields are equal. */
    public FieldTable sorted() {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        toMap().forEach((name, value) -> write(name, value, out));
        return ofChecked(out.toByteArray());
    }

    public FieldTable with(String name, FieldValue value) {
        ByteArrayOutputStream out = copyWithout(name);
        write(name, value, out);
        return new FieldTable(out.toByteArray());
    }

    public FieldTable with(String name, String text) {
        return with(name, FieldValue.of(text));
    }

    public FieldTable without(String name) {
        return ofChecked(copyWithout(name).toByteArray());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof FieldTable table && Arrays.equals(bytes, table.bytes);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes);
    }

    @Override
    public String toString() {
        return toMap().toString();
    }

    private ByteArrayOutputStream copyWithout(String name) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        for (ByteBuffer in = ByteBuffer.wrap(bytes); in.hasRemaining(); ) {
            int start = in.position();
            boolean kept = !WireStrings.shortText(in).equals(name);
            FieldType.read(in).readContent(in);
            if (kept) {
                out.write(bytes, start, in.position() - start);
            }
        }
        return out;
    }

    private static void write(String name, FieldValue value, ByteArrayOutputStream out) {
        out.writeBytes(WireStrings.encodeShort(name));
        value.writeTo(out);
    }

    private static void checkValues(ByteBuffer in, boolean named, int depth, int maxDepth) {
        if (depth > maxDepth) {
            throw Refusal.preconditionFailed("header nesting is deeper than max-header-nesting " + maxDepth);
        }
        while (in.hasRemaining()) {
            if (named) {
                WireStrings.shortBytes(in);
            }
            FieldType type = FieldType.read(in);
            ByteBuffer content = type.readContent(in);
            if (type == FieldType.TABLE || type == FieldType.ARRAY) {
                checkValues(content, type == FieldType.TABLE, depth + 1, maxDepth);
            }
        }
    }
}
