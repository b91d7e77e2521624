package dev.waypost.store.disk;

import java.io.InputStream;
import java.nio.ByteBuffer;

/** The start of a file, as a stream. */
final class DiskFileInputStream extends InputStream {
    private final DiskFile file;
    private final long length;
    private long position;

    DiskFileInputStream(DiskFile file, long length) {
        this.file = file;
        this.length = length;
    }

    @Override
    public int read() {
        return position == length
                ? -1
                : Byte.toUnsignedInt(file.read(position++, 1).get());
    }

    @Override
    public int read(byte[] target, int offset, int wanted) {
        if (position == length && wanted > 0) {
            return -1;
        }
        int count = (int) Math.min(wanted, length - position);
        file.read(position, ByteBuffer.wrap(target, offset, count));
        position += count;
        return count;
    }
}
