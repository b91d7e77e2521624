package dev.waypost.store.disk;

import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** An open file, read and written by position from any thread. */
public interface DiskFile extends AutoCloseable {
    int CHUNK_BYTES = 128 << 10;

    /** The file's name for error messages. */
    String name();

    long size();

    /** Fills the buffer, and fails if the file ends first. */
    void read(long position, ByteBuffer target);

    void write(long position, ByteBuffer source);

    void truncate(long size);

    void sync();

    @Override
    void close();

    /** A stream of the file's first bytes, valid while the file is open. */
    default InputStream stream(long length) {
        return new DiskFileInputStream(this, length);
    }

    /** Reads a range of the file in order, one chunk at a time. */
    default void forEachChunk(long position, long length, Consumer<ByteBuffer> reader) {
        for (long done = 0; done < length; done += CHUNK_BYTES) {
            reader.accept(read(position + done, (int) Math.min(CHUNK_BYTES, length - done)));
        }
    }

    default ByteBuffer read(long position, int length) {
        ByteBuffer target = ByteBuffer.allocate(length);
        read(position, target);
        return target.flip();
    }
}
