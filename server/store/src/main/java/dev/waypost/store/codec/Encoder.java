package dev.waypost.store.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Collection;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A growing buffer that facts are written to. {@link Decoder} reads them back. */
public final class Encoder {
    static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private static final int MAX_NUMBER_BYTES = 10;

    private byte[] bytes = new byte[256];
    private int size;

    /** Writes seven bits a byte, low bits first, so small numbers are short and negative ones take ten bytes. */
    public Encoder number(long value) {
        reserve(MAX_NUMBER_BYTES);
        size = putNumber(value, bytes, size);
        return this;
    }

    /** Writes a {@link #number} into an array that has room for it, and returns the position after it. */
    public static int putNumber(long value, byte[] target, int position) {
        long rest = value;
        int at = position;
        while ((rest & ~0x7FL) != 0) {
            target[at++] = (byte) (rest | 0x80);
            rest >>>= 7;
        }
        target[at] = (byte) rest;
        return at + 1;
    }

    /** How many bytes a {@link #number} takes. */
    public static int sizeOfNumber(long value) {
        return (Long.SIZE + 6 - Long.numberOfLeadingZeros(value | 1)) / 7;
    }

    /** Eight bytes, for a number whose high bits are as likely to be set as its low ones. */
    public Encoder hash(long value) {
        reserve(Long.BYTES);
        LONGS.set(bytes, size, value);
        size += Long.BYTES;
        return this;
    }

    public Encoder flag(boolean value) {
        reserve(1);
        bytes[size++] = (byte) (value ? 1 : 0);
        return this;
    }

    public Encoder text(String value) {
        if (value.isEmpty()) {
            return number(0);
        }
        return bytes(value.getBytes(UTF_8));
    }

    public Encoder bytes(byte[] value) {
        return number(value.length).raw(value, value.length);
    }

    /** Does not move the buffer's position. */
    public Encoder bytes(ByteBuffer value) {
        number(value.remaining()).reserve(value.remaining());
        value.get(value.position(), bytes, size, value.remaining());
        size += value.remaining();
        return this;
    }

    /** Appends what is encoded already. */
    public Encoder raw(byte[] encoded) {
        return raw(encoded, encoded.length);
    }

    /** Writes what another encoder holds, with its length. */
    public Encoder nested(Encoder inner) {
        return number(inner.size).raw(inner.bytes, inner.size);
    }

    public <T> Encoder list(Collection<T> values, BiConsumer<T, Encoder> writer) {
        number(values.size());
        values.forEach(value -> writer.accept(value, this));
        return this;
    }

    public <T> Encoder optional(@Nullable T value, BiConsumer<T, Encoder> writer) {
        flag(value != null);
        if (value != null) {
            writer.accept(value, this);
        }
        return this;
    }

    public Encoder optionalText(@Nullable String value) {
        return optional(value, (text, out) -> out.text(text));
    }

    public Encoder clear() {
        size = 0;
        return this;
    }

    public int size() {
        return size;
    }

    public void copyTo(byte[] target, int position) {
        System.arraycopy(bytes, 0, target, position, size);
    }

    public byte[] toByteArray() {
        return Arrays.copyOf(bytes, size);
    }

    private Encoder raw(byte[] source, int length) {
        reserve(length);
        System.arraycopy(source, 0, bytes, size, length);
        size += length;
        return this;
    }

    private void reserve(int more) {
        if (size + more > bytes.length) {
            grow(more);
        }
    }

    /** Apart from {@link #reserve}, so that the JIT inlines that check everywhere. */
    private void grow(int more) {
        bytes = Arrays.copyOf(bytes, Math.max(size + more, 2 * bytes.length));
    }
}
