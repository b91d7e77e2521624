package dev.waypost.store.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads what an {@link Encoder} wrote. Its input has passed a checksum, so an overrun is a bug of its writer. */
public final class Decoder {
    private final byte[] bytes;
    private final int end;
    private int position;

    public Decoder(byte[] bytes, int position, int length) {
        Objects.checkFromIndexSize(position, length, bytes.length);
        this.bytes = bytes;
        this.position = position;
        this.end = position + length;
    }

    public Decoder(byte[] bytes) {
        this(bytes, 0, bytes.length);
    }

    public long number() {
        int at = position;
        long value = 0;
        for (int shift = 0; at < end; shift += 7) {
            byte next = bytes[at++];
            value |= (long) (next & 0x7F) << shift;
            if (next >= 0) {
                position = at;
                return value;
            }
        }
        throw new IndexOutOfBoundsException("a number runs past the end, at " + end);
    }

    /** A flag counts as a number. */
    public Decoder skipNumbers(int count) {
        int at = position;
        for (int left = count; left > 0; at++) {
            left -= ~bytes[at] >>> 31;
        }
        advance(at - position);
        return this;
    }

    public int smallNumber() {
        return Math.toIntExact(number());
    }

    public long hash() {
        return (long) Encoder.LONGS.get(bytes, advance(Long.BYTES));
    }

    public boolean flag() {
        return number() != 0;
    }

    public String text() {
        int length = smallNumber();
        return length == 0 ? "" : new String(bytes, advance(length), length, UTF_8);
    }

    public byte[] bytes() {
        int length = smallNumber();
        int start = advance(length);
        return Arrays.copyOfRange(bytes, start, start + length);
    }

    public Decoder nested() {
        int length = smallNumber();
        return new Decoder(bytes, advance(length), length);
    }

    public <T> List<T> list(Function<Decoder, T> reader) {
        List<T> values = new ArrayList<>();
        for (int left = smallNumber(); left > 0; left--) {
            values.add(reader.apply(this));
        }
        return values;
    }

    public <T> @Nullable T optional(Function<Decoder, T> reader) {
        return flag() ? reader.apply(this) : null;
    }

    /** The position in the underlying array. */
    public int position() {
        return position;
    }

    public boolean hasMore() {
        return position < end;
    }

    private int advance(int length) {
        int start = Objects.checkFromIndexSize(position, length, end);
        position += length;
        return start;
    }
}
