package dev.waypost.store.disk;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A folder of the file system, locked against every other broker while it is open. */
public final class FolderDisk implements Disk, AutoCloseable {
    private static final String LOCK = "lock";

    // Closing any descriptor of a file drops the process's POSIX lock on it, so a second broker in this JVM
    // has to be turned away before it opens the lock file.
    private static final Set<Path> OPEN_IN_THIS_JVM = ConcurrentHashMap.newKeySet();

    private final Path folder;
    private final Closeable lock;
    private final OpenOption[] access;

    private FolderDisk(Path folder, Closeable lock, OpenOption... access) {
        this.folder = folder;
        this.lock = lock;
        this.access = access;
    }

    /** Locks the folder, creating it if it is missing, and restricts access to its owner. */
    public static FolderDisk lock(Path path) {
        Path folder = UncheckedIo.get("use the data folder", path, () -> createDurably(path.toAbsolutePath()));
        return lock(folder, () -> {
            OwnerOnlyAccess.restrict(folder, namesIn(folder));
            return new FolderDisk(folder, lockFile(folder, false, WRITE, CREATE), READ, WRITE);
        });
    }

    /** Makes a folder that has its name only once the writer has made all its files durable. */
    public static void createAtomically(Path path, Consumer<Disk> writer) {
        Path unfinished = path.toAbsolutePath().resolveSibling(path.getFileName() + ".new");
        try (FolderDisk disk = lock(unfinished)) {
            disk.list().stream().filter(name -> !name.equals(LOCK)).forEach(disk::delete);
            writer.accept(disk);
        }
        UncheckedIo.run("rename", unfinished, () -> {
            Files.move(unfinished, path, StandardCopyOption.ATOMIC_MOVE);
            sync(Objects.requireNonNull(unfinished.getParent()));
        });
    }

    /**
     * Takes a shared lock, which keeps brokers out and needs no write permission. A folder that no broker has used has
     * no lock file, and is opened without a lock.
     */
    public static FolderDisk lockForReading(Path path) {
        if (!Files.isDirectory(path)) {
            throw new StoreException("there is no folder " + path);
        }
        Path folder = UncheckedIo.get("use the data folder", path, path::toRealPath);
        return lock(
                folder,
                () -> new FolderDisk(
                        folder, Files.exists(folder.resolve(LOCK)) ? lockFile(folder, true, READ) : () -> {}, READ));
    }

    private static FolderDisk lock(Path folder, UncheckedIo.Query<FolderDisk> locking) {
        if (!OPEN_IN_THIS_JVM.add(folder)) {
            throw inUse(folder);
        }
        try {
            return UncheckedIo.get("lock the data folder", folder, locking);
        } catch (StoreException failure) {
            OPEN_IN_THIS_JVM.remove(folder);
            throw failure;
        }
    }

    public long freeBytes() {
        return folder.toFile().getUsableSpace();
    }

    @Override
    public List<String> list() {
        return UncheckedIo.get("list", folder, () -> namesIn(folder));
    }

    @Override
    public DiskFile open(String name) {
        return ChannelFile.open(folder.resolve(name), access);
    }

    @Override
    public DiskFile create(String name) {
        return ChannelFile.open(folder.resolve(name), READ, WRITE, CREATE, TRUNCATE_EXISTING);
    }

    @Override
    public void rename(String from, String to) {
        Path source = folder.resolve(from);
        UncheckedIo.run("rename", source, () -> Files.move(source, folder.resolve(to), StandardCopyOption.ATOMIC_MOVE));
    }

    @Override
    public void delete(String name) {
        Path file = folder.resolve(name);
        UncheckedIo.run("delete", file, () -> Files.deleteIfExists(file));
    }

    @Override
    public void syncFolder() {
        UncheckedIo.run("sync", folder, () -> sync(folder));
    }

    @Override
    public void close() {
        try {
            UncheckedIo.run("unlock", folder, lock::close);
        } finally {
            OPEN_IN_THIS_JVM.remove(folder);
        }
    }

    @Override
    public String toString() {
        return folder.toString();
    }

    private static List<String> namesIn(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> file.getFileName().toString()).sorted().toList();
        }
    }

    /** A new folder's own name is only as durable as its parent. */
    private static Path createDurably(Path folder) throws IOException {
        if (Files.isRegularFile(folder)) {
            throw new StoreException(folder + " is a file, not a folder");
        }
        Path parent = folder.getParent();
        if (parent != null && !Files.isDirectory(folder)) {
            createDurably(parent);
            OwnerOnlyAccess.createFolder(folder);
            sync(parent);
        }
        return folder.toRealPath();
    }

    /** Makes the names in a folder durable. */
    public static void sync(Path folder) throws IOException {
        // Windows cannot open a folder as a file.
        if (OwnerOnlyAccess.hasModes(folder)) {
            try (FileChannel channel = FileChannel.open(folder, READ)) {
                channel.force(true);
            }
        }
    }

    private static FileChannel lockFile(Path folder, boolean shared, OpenOption... options) throws IOException {
        FileChannel channel = OwnerOnlyAccess.open(folder.resolve(LOCK), options);
        if (channel.tryLock(0, Long.MAX_VALUE, shared) == null) {
            channel.close();
            throw inUse(folder);
        }
        return channel;
    }

    private static StoreException inUse(Path folder) {
        return new StoreException("the data folder " + folder + " is locked by another running broker");
    }
}
