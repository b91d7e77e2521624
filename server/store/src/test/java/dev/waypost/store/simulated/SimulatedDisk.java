package dev.waypost.store.simulated;

import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.StoreException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;

/** A single-threaded folder in memory, which loses in a crash whatever {@link Disk} allows it to lose. */
public final class SimulatedDisk implements Disk {
    private static final double[] SURVIVAL_ODDS = {0, 0.5, 0.9, 0.98, 1};
    private static final long NEVER = Long.MAX_VALUE;

    private final RandomGenerator random;
    private final Map<String, SimulatedFileContent> files = new TreeMap<>();
    private final Map<String, SimulatedFileContent> durableFiles = new TreeMap<>();
    private final List<Consumer<Map<String, SimulatedFileContent>>> unsyncedNames = new ArrayList<>();
    private BiConsumer<Access, String> observer = (access, name) -> {};
    private Runnable pause = () -> {};
    private Predicate<String> ignoresSync = name -> false;
    private long changesUntilOutage = NEVER;

    public SimulatedDisk(long seed) {
        this.random = new SplittableRandom(seed);
    }

    /** Is told of each access before it happens, and can fail it by throwing. */
    public void observe(BiConsumer<Access, String> newObserver) {
        observer = newObserver;
    }

    /** Sets work that runs before each access, since a real thread could be overtaken there. */
    public void whileBusy(Runnable otherWork) {
        pause = otherWork;
    }

    /** Makes a disk that lies: syncing these files does nothing. */
    public void ignoreSyncOf(Predicate<String> names) {
        ignoresSync = names;
    }

    /** Allows this many more changes, and then throws {@link Outage} until {@link #crash} or {@link #kill}. */
    public void failAfter(int changes) {
        changesUntilOutage = changes;
    }

    /** The process ends and the machine stays up: everything is still there, and no more synced than it was. */
    public void kill() {
        changesUntilOutage = NEVER;
    }

    /** The power fails. */
    public void crash() {
        crash(SURVIVAL_ODDS[random.nextInt(SURVIVAL_ODDS.length)]);
    }

    /** The power fails, and each unsynced sector, length and name survives with these odds. */
    public void crash(double survivalOdds) {
        kill();
        unsyncedNames.stream()
                .filter(change -> random.nextDouble() < survivalOdds)
                .forEach(change -> change.accept(durableFiles));
        unsyncedNames.clear();
        durableFiles.values().forEach(content -> content.crash(random, survivalOdds));
        files.clear();
        files.putAll(durableFiles);
    }

    /** A separate disk with the files that a reader of this one sees now. Their names are durable. */
    public SimulatedDisk copy() {
        SimulatedDisk copy = new SimulatedDisk(random.nextLong());
        files.forEach((name, content) -> copy.files.put(name, content.copy()));
        copy.durableFiles.putAll(copy.files);
        return copy;
    }

    @Override
    public List<String> list() {
        return List.copyOf(files.keySet());
    }

    @Override
    public DiskFile open(String name) {
        return new OpenFile(name, existing(name));
    }

    @Override
    public DiskFile create(String name) {
        begin(Access.CREATE, name);
        SimulatedFileContent content = new SimulatedFileContent();
        changeNames(names -> names.put(name, content));
        return new OpenFile(name, content);
    }

    @Override
    public void rename(String from, String to) {
        begin(Access.RENAME, to);
        SimulatedFileContent content = existing(from);
        changeNames(names -> {
            names.remove(from);
            names.put(to, content);
        });
    }

    @Override
    public void delete(String name) {
        begin(Access.DELETE, name);
        changeNames(names -> names.remove(name));
    }

    @Override
    public void syncFolder() {
        begin(Access.SYNC, "");
        unsyncedNames.forEach(change -> change.accept(durableFiles));
        unsyncedNames.clear();
    }

    @Override
    public String toString() {
        return "the simulated disk";
    }

    private SimulatedFileContent existing(String name) {
        SimulatedFileContent content = files.get(name);
        if (content == null) {
            throw new StoreException("cannot open " + name + ": no such file");
        }
        return content;
    }

    private void changeNames(Consumer<Map<String, SimulatedFileContent>> change) {
        change.accept(files);
        unsyncedNames.add(change);
    }

    private void begin(Access access, String name) {
        pause.run();
        if (access != Access.READ) {
            changesUntilOutage--;
        }
        if (changesUntilOutage < 0) {
            throw new Outage();
        }
        observer.accept(access, name);
    }

    public enum Access {
        CREATE,
        READ,
        WRITE,
        TRUNCATE,
        SYNC,
        RENAME,
        DELETE
    }

    private final class OpenFile implements DiskFile {
        private final String name;
        private final SimulatedFileContent content;

        OpenFile(String name, SimulatedFileContent content) {
            this.name = name;
            this.content = content;
        }

        @Override
        public String name() {
            return name;
        }

        @Override
        public long size() {
            return content.size();
        }

        @Override
        public void read(long position, ByteBuffer target) {
            begin(Access.READ, name);
            if (position + target.remaining() > size()) {
                throw StoreException.damaged(this, Math.max(position, size()), "the file ends too soon");
            }
            content.read(Math.toIntExact(position), target);
        }

        @Override
        public void write(long position, ByteBuffer source) {
            begin(Access.WRITE, name);
            byte[] bytes = new byte[source.remaining()];
            source.get(bytes);
            content.write(Math.toIntExact(position), bytes);
        }

        @Override
        public void truncate(long size) {
            begin(Access.TRUNCATE, name);
            content.truncate(Math.toIntExact(size));
        }

        @Override
        public void sync() {
            begin(Access.SYNC, name);
            if (!ignoresSync.test(name)) {
                content.sync();
            }
        }

        @Override
        public void close() {}
    }
}
