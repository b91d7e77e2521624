package dev.waypost.store.disk;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.OpenOption;
import java.nio.file.Path;

/** A file of the file system, accessed through a {@link FileChannel}. */
final class ChannelFile implements DiskFile {
    // The JDK copies a heap buffer through a direct one of the same size, which each thread then keeps.
    private static final int MAX_TRANSFER_BYTES = 1 << 20;

    private final Path path;
    private final FileChannel channel;

    private ChannelFile(Path path, FileChannel channel) {
        this.path = path;
        this.channel = channel;
    }

    static ChannelFile open(Path path, OpenOption... options) {
        return new ChannelFile(path, UncheckedIo.get("open", path, () -> OwnerOnlyAccess.open(path, options)));
    }

    @Override
    public String name() {
        return path.toString();
    }

    @Override
    public long size() {
        return UncheckedIo.get("measure", path, channel::size);
    }

    @Override
    public void read(long position, ByteBuffer target) {
        UncheckedIo.run("read", path, () -> transfer(position, target, channel::read));
    }

    @Override
    public void write(long position, ByteBuffer source) {
        UncheckedIo.run("write", path, () -> transfer(position, source, channel::write));
    }

    @Override
    public void truncate(long size) {
        UncheckedIo.run("truncate", path, () -> channel.truncate(size));
    }

    @Override
    public void sync() {
        UncheckedIo.run("sync", path, () -> channel.force(false));
    }

    @Override
    public void close() {
        UncheckedIo.run("close", path, channel::close);
    }

    private void transfer(long position, ByteBuffer buffer, Transfer transfer) throws IOException {
        int end = buffer.limit();
        long next = position;
        while (buffer.position() < end) {
            int moved = transfer.move(buffer.limit(Math.min(end, buffer.position() + MAX_TRANSFER_BYTES)), next);
            if (moved < 0) {
                throw StoreException.damaged(this, next, "the file ends too soon");
            }
            next += moved;
        }
    }

    private interface Transfer {
        int move(ByteBuffer buffer, long position) throws IOException;
    }
}
