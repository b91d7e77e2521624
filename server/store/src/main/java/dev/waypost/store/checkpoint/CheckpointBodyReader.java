package dev.waypost.store.checkpoint;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.disk.DiskFile;
import java.nio.ByteBuffer;

/** Reads a checkpoint's body a chunk at a time, since it can be as large as the state that it rebuilds. */
final class CheckpointBodyReader {
    private static final int MAX_NUMBER_BYTES = 10;

    private final DiskFile file;
    private final long end;
    private long position;
    private ByteBuffer window = ByteBuffer.allocate(0);

    CheckpointBodyReader(DiskFile file, long position, long end) {
        this.file = file;
        this.position = position;
        this.end = end;
    }

    boolean hasMore() {
        return position < end;
    }

    long number() {
        Decoder in = peek((int) Math.min(MAX_NUMBER_BYTES, end - position));
        long value = in.number();
        skip(in.position() - window.position());
        return value;
    }

    Decoder nested() {
        int length = Math.toIntExact(number());
        Decoder nested = peek(length);
        skip(length);
        return nested;
    }

    private Decoder peek(int length) {
        if (window.remaining() < length) {
            window = file.read(position, (int) Math.min(Math.max(length, DiskFile.CHUNK_BYTES), end - position));
        }
        return new Decoder(window.array(), window.position(), length);
    }

    private void skip(int length) {
        window.position(window.position() + length);
        position += length;
    }
}
