package dev.waypost.engine.queue;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** A set of longs that are mostly close together, at a few bits each. An empty set takes almost no memory. */
public final class CompressedLongSet {
    private @Nullable Roaring64NavigableMap bitmap;
    private long size;

    static CompressedLongSet read(Decoder in) {
        CompressedLongSet set = new CompressedLongSet();
        byte[] bytes = in.bytes();
        if (bytes.length > 0) {
            Roaring64NavigableMap bitmap = new Roaring64NavigableMap();
            try {
                bitmap.deserializePortable(new DataInputStream(new ByteArrayInputStream(bytes)));
            } catch (IOException impossible) {
                throw new UncheckedIOException(impossible);
            }
            set.bitmap = bitmap;
            set.size = bitmap.getLongCardinality();
        }
        return set;
    }

    void writeTo(Encoder out) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        if (bitmap != null) {
            try {
                bitmap.serializePortable(new DataOutputStream(bytes));
            } catch (IOException impossible) {
                throw new UncheckedIOException(impossible);
            }
        }
        out.bytes(bytes.toByteArray());
    }

    public CompressedLongSet copy() {
        CompressedLongSet copy = new CompressedLongSet();
        if (bitmap != null) {
            copy.bitmap = new Roaring64NavigableMap();
            copy.bitmap.or(bitmap);
        }
        copy.size = size;
        return copy;
    }

    public long size() {
        return size;
    }

    public boolean contains(long number) {
        return bitmap != null && bitmap.contains(number);
    }

    /** The number must not be in the set. */
    public void add(long number) {
        if (bitmap == null) {
            bitmap = new Roaring64NavigableMap();
        }
        bitmap.addLong(number);
        size++;
    }

    boolean remove(long number) {
        if (bitmap == null || !bitmap.contains(number)) {
            return false;
        }
        bitmap.removeLong(number);
        if (--size == 0) {
            bitmap = null;
        }
        return true;
    }
}
