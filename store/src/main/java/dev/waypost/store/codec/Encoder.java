package dev.waypost.store.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.function.BiConsumer;

/** A growing buffer that facts are written to. {@link Decoder} reads them back. */
public final class Encoder {
    private static final int MAX_NUMBER_BYTES = 10;

    private byte[] bytes = new byte[256];
    private int size;

    /** Writes seven bits a byte, low bits first, so small numbers are short and negative ones take ten bytes. */
    public Encoder number(long value) {
        reserve(MAX_NUMBER_BYTES);
        long rest = value;
        while ((rest & ~0x7FL) != 0) {
            bytes[size++] = (byte) (rest | 0x80);
            rest >>>= 7;
        }
        bytes[size++] = (byte) rest;
        return this;
    }

    public Encoder flag(boolean value) {
        return number(value ? 1 : 0);
    }

    public Encoder text(String value) {
        return bytes(value.getBytes(UTF_8));
    }

    public Encoder bytes(byte[] value) {
        return number(value.length).raw(value, value.length);
    }

    /** Leaves the buffer as it is. */
    public Encoder bytes(ByteBuffer value) {
        number(value.remaining()).reserve(value.remaining());
        value.get(value.position(), bytes, size, value.remaining());
        size += value.remaining();
        return this;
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
            bytes = Arrays.copyOf(bytes, Math.max(size + more, 2 * bytes.length));
        }
    }
}
