package dev.waypost.cli.terminal;

import static java.util.Objects.requireNonNull;

import dev.waypost.store.disk.FolderDisk;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;

/**
 * A file that is renamed into place only once it is complete and fsynced. Only its owner may read it, as it may hold
 * secrets.
 */
public final class AtomicOutputFile implements AutoCloseable {
    private final Path target;
    private final Path unfinished;
    private final FileChannel channel;

    private AtomicOutputFile(Path target, Path unfinished, FileChannel channel) {
        this.target = target;
        this.unfinished = unfinished;
        this.channel = channel;
    }

    public static AtomicOutputFile begin(Path target) {
        // A rename would put a plain file in the place of a device or a pipe.
        if (Files.exists(target) && !Files.isRegularFile(target)) {
            throw CommandFailure.usage(target + " is a folder or a device; name a file");
        }
        try {
            Path unfinished = Files.createTempFile(folderOf(target), target.getFileName() + ".", ".part");
            unfinished.toFile().deleteOnExit();
            return new AtomicOutputFile(target, unfinished, FileChannel.open(unfinished, StandardOpenOption.WRITE));
        } catch (IOException failed) {
            throw CommandFailure.of("cannot write " + target, failed);
        }
    }

    public void write(byte[] bytes, int offset, int length) {
        try {
            Channels.newOutputStream(channel).write(bytes, offset, length);
        } catch (IOException failed) {
            throw CommandFailure.of("cannot write " + target, failed);
        }
    }

    /** The temporary file that holds the content until it is complete. */
    public Path unfinished() {
        return unfinished;
    }

    public void complete() {
        try {
            channel.force(true);
            channel.close();
            Files.move(unfinished, target, StandardCopyOption.ATOMIC_MOVE);
            FolderDisk.sync(folderOf(target));
        } catch (IOException failed) {
            throw CommandFailure.of("cannot write " + target, failed);
        }
    }

    /** Deletes the temporary file, unless it was completed. */
    @Override
    public void close() {
        try (channel) {
            Files.deleteIfExists(unfinished);
        } catch (IOException failed) {
            throw CommandFailure.of("cannot remove " + unfinished, failed);
        }
    }

    private static Path folderOf(Path file) {
        return requireNonNull(file.toAbsolutePath().getParent());
    }
}
