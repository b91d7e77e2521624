package dev.waypost.engine.api.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One value of a table or an array. Two are equal if they have the same type and bytes. */
public final class FieldValue {
    public static final FieldValue VOID = new FieldValue(FieldType.VOID, new byte[0]);

    private static final Pattern DIGITS = Pattern.compile("-?\\d{1,30}(\\.\\d{1,30})?");

    private final FieldType type;
    private final byte[] content;

    private FieldValue(FieldType type, byte[] content) {
        this.type = type;
        this.content = content;
    }

    public static FieldValue of(String text) {
        return new FieldValue(FieldType.TEXT, text.getBytes(UTF_8));
    }

    public static FieldValue of(long number) {
        return new FieldValue(
                FieldType.LONG, ByteBuffer.allocate(Long.BYTES).putLong(number).array());
    }

    public static FieldValue of(double number) {
        return new FieldValue(FieldType.DOUBLE, of(Double.doubleToLongBits(number)).content);
    }

    public static FieldValue of(boolean flag) {
        return new FieldValue(FieldType.BOOLEAN, new byte[] {(byte) (flag ? 1 : 0)});
    }

    public static FieldValue of(FieldTable table) {
        return new FieldValue(FieldType.TABLE, table.bytes());
    }

    public static FieldValue of(List<FieldValue> elements) {
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        elements.forEach(element -> element.writeTo(content));
        return new FieldValue(FieldType.ARRAY, content.toByteArray());
    }

    public static FieldValue timestamp(long epochSeconds) {
        return new FieldValue(FieldType.TIMESTAMP, of(epochSeconds).content);
    }

    /** The content must be of the type's size, if it has one. */
    public static FieldValue of(FieldType type, byte[] content) {
        return new FieldValue(type, content.clone());
    }

    /** Null if the type is not numeric, or cannot hold the number exactly. */
    public static @Nullable FieldValue of(FieldType type, BigDecimal number) {
        ByteBuffer out = ByteBuffer.allocate(Long.BYTES);
        switch (type) {
            case FLOAT -> out.putFloat(Integer.BYTES, number.floatValue());
            case DOUBLE -> out.putDouble(number.doubleValue());
            case DECIMAL ->
                out.putLong((long) number.scale() << Integer.SIZE
                        | Integer.toUnsignedLong(number.unscaledValue().intValue()));
            default -> out.putLong(number.longValue());
        }
        FieldValue value = new FieldValue(
                type, Arrays.copyOfRange(out.array(), Long.BYTES - Math.max(type.sizeBytes(), 0), Long.BYTES));
        BigDecimal held = value.number();
        return held != null && held.compareTo(number) == 0 ? value : null;
    }

    static FieldValue read(ByteBuffer in) {
        FieldType type = FieldType.read(in);
        return new FieldValue(type, WireStrings.copy(type.readContent(in)));
    }

    void writeTo(ByteArrayOutputStream out) {
        out.write(type.tag());
        out.writeBytes(type.isPrefixed() ? WireStrings.encodeLong(content) : content);
    }

    public FieldType type() {
        return type;
    }

    /** The value as on the wire, without tag and length. The caller must not change the array. */
    public byte[] content() {
        return content;
    }

    public boolean isTrue() {
        return type == FieldType.BOOLEAN && content[0] != 0;
    }

    /** Null unless this is a string. */
    public @Nullable String text() {
        return type == FieldType.TEXT ? new String(content, UTF_8) : null;
    }

    /** Null unless this is a finite number, of whichever type. */
    public @Nullable BigDecimal number() {
        ByteBuffer in = ByteBuffer.wrap(content);
        return switch (type) {
            case BYTE, SHORT, INT, LONG, TIMESTAMP -> new BigDecimal(new BigInteger(content));
            case UNSIGNED_BYTE, UNSIGNED_SHORT, UNSIGNED_INT -> new BigDecimal(new BigInteger(1, content));
            case DECIMAL -> BigDecimal.valueOf(in.getInt(1), Byte.toUnsignedInt(in.get(0)));
            case FLOAT -> finite(in.getFloat());
            case DOUBLE -> finite(in.getDouble());
            default -> null;
        };
    }

    /** What a client means where a number is expected: any numeric type, or a string of digits. */
    public @Nullable BigDecimal numberOrDigits() {
        String text = text();
        return text != null && DIGITS.matcher(text).matches() ? new BigDecimal(text) : number();
    }

    /** The bytes of a string, or the digits of a number; null for anything else. The caller must not change them. */
    byte @Nullable [] identifier() {
        if (isString()) {
            return content;
        }
        return number() == null ? null : toString().getBytes(UTF_8);
    }

    /** Empty unless this is an array. */
    public List<FieldValue> elements() {
        List<FieldValue> elements = new ArrayList<>();
        for (ByteBuffer in = ByteBuffer.wrap(content); type == FieldType.ARRAY && in.hasRemaining(); ) {
            elements.add(read(in));
        }
        return elements;
    }

    /** The strings among the elements of an array. */
    public List<String> texts() {
        return elements().stream()
                .map(FieldValue::text)
                .filter(Objects::nonNull)
                .toList();
    }

    /** Empty unless this is a table. */
    public FieldTable table() {
        return type == FieldType.TABLE ? FieldTable.ofChecked(content) : FieldTable.EMPTY;
    }

    /** Equality that ignores a number's width, text versus bytes, and a table's order. 1 and 1.0 differ. */
    public boolean matches(FieldValue other) {
        BigDecimal number = number();
        BigDecimal otherNumber = other.number();
        if (number != null && otherNumber != null) {
            return type.isFloatingPoint() == other.type.isFloatingPoint() && number.compareTo(otherNumber) == 0;
        }
        if (type == other.type && (type == FieldType.TABLE || type == FieldType.ARRAY) && !equals(other)) {
            Map<String, FieldValue> fields = table().toMap();
            Map<String, FieldValue> otherFields = other.table().toMap();
            return fields.keySet().equals(otherFields.keySet())
                    && allMatch(List.copyOf(fields.values()), List.copyOf(otherFields.values()))
                    && allMatch(elements(), other.elements());
        }
        return (type == other.type || (isString() && other.isString())) && Arrays.equals(content, other.content);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof FieldValue value && type == value.type && Arrays.equals(content, value.content);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(content);
    }

    /** The same for single values that {@link #matches match}. It must not change: consistent hashing uses it. */
    @Override
    public String toString() {
        BigDecimal number = number();
        if (number != null) {
            return number.toPlainString();
        }
        return switch (type) {
            case TEXT, BYTES -> new String(content, UTF_8);
            case BOOLEAN -> String.valueOf(isTrue());
            case VOID -> "undefined";
            default -> HexFormat.of().formatHex(content);
        };
    }

    private static boolean allMatch(List<FieldValue> these, List<FieldValue> those) {
        return these.size() == those.size()
                && IntStream.range(0, these.size()).allMatch(i -> these.get(i).matches(those.get(i)));
    }

    public boolean isString() {
        return type == FieldType.TEXT || type == FieldType.BYTES;
    }

    private static @Nullable BigDecimal finite(double value) {
        return Double.isFinite(value) ? BigDecimal.valueOf(value) : null;
    }
}
