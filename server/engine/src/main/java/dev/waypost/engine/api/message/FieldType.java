package dev.waypost.engine.api.message;

import dev.waypost.engine.api.refusal.ReplyCode;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The types of a field's value, with the tags that RabbitMQ's clients use and the names that its errors do. */
public enum FieldType {
    BOOLEAN('t', 1, "bool"),
    BYTE('b', 1, "byte"),
    UNSIGNED_BYTE('B', 1, "unsignedbyte"),
    SHORT('s', 2, "short"),
    UNSIGNED_SHORT('u', 2, "unsignedshort"),
    INT('I', 4, "signedint"),
    UNSIGNED_INT('i', 4, "unsignedint"),
    LONG('l', 8, "long"),
    FLOAT('f', 4, "float"),
    DOUBLE('d', 8, "double"),
    DECIMAL('D', 5, "decimal"),
    TIMESTAMP('T', 8, "timestamp"),
    VOID('V', 0, "void"),
    TEXT('S', FieldType.PREFIXED, "longstr"),
    BYTES('x', FieldType.PREFIXED, "binary"),
    ARRAY('A', FieldType.PREFIXED, "array"),
    TABLE('F', FieldType.PREFIXED, "table");

    private static final int PREFIXED = -1;
    private static final @Nullable FieldType[] BY_TAG = new FieldType[256];

    static {
        for (FieldType type : values()) {
            BY_TAG[type.tag] = type;
        }
        // The specification's own tag for a signed long, which RabbitMQ reads too.
        BY_TAG['L'] = LONG;
    }

    private final byte tag;
    private final int sizeBytes;
    private final String label;

    FieldType(char tag, int sizeBytes, String label) {
        this.tag = (byte) tag;
        this.sizeBytes = sizeBytes;
        this.label = label;
    }

    static FieldType read(ByteBuffer in) {
        int tag = Byte.toUnsignedInt(in.get());
        FieldType type = BY_TAG[tag];
        if (type == null) {
            throw ReplyCode.FRAME_ERROR.because("unknown field type 0x%02x in a table".formatted(tag));
        }
        return type;
    }

    /** Moves past a value of this type, and returns its content. */
    ByteBuffer readContent(ByteBuffer in) {
        return isPrefixed() ? WireStrings.longBytes(in) : WireStrings.take(in, sizeBytes);
    }

    /** For a table that has been checked. */
    void skipContent(ByteBuffer in) {
        int length = isPrefixed() ? in.getInt() : sizeBytes;
        in.position(in.position() + length);
    }

    byte tag() {
        return tag;
    }

    /** Negative if the length comes with each value. */
    int sizeBytes() {
        return sizeBytes;
    }

    boolean isPrefixed() {
        return sizeBytes == PREFIXED;
    }

    public boolean isFloatingPoint() {
        return this == FLOAT || this == DOUBLE;
    }

    @Override
    public String toString() {
        return label;
    }
}
