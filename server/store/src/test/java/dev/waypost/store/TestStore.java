package dev.waypost.store;

import dev.waypost.store.checkpoint.Retention;
import dev.waypost.store.checkpoint.Snapshot;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.index.IndexEntry;
import dev.waypost.store.index.IndexState;
import dev.waypost.store.index.PagedIndex;
import dev.waypost.store.journal.Batch;
import dev.waypost.store.journal.DurableLog;
import dev.waypost.store.journal.LocalLog;
import dev.waypost.store.journal.SegmentWriter;
import dev.waypost.store.segment.Extent;
import dev.waypost.store.segment.Replicas;
import dev.waypost.store.simulated.SimulatedDisk;
import dev.waypost.store.simulated.SimulatedExecutors;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** A store on a simulated disk, with a minimal stand-in for the engine: its facts are strings, and it has one index. */
public final class TestStore {
    public static final int SEGMENT_BYTES = 8192;
    public static final int BATCH_BYTES = 1024;
    public static final Retention ALL_HISTORY = new Retention(Long.MAX_VALUE, Long.MAX_VALUE);
    public static final Retention NO_HISTORY = new Retention(0, 0);

    private static final int TEXT = 1;
    private static final int INDEX = 2;
    private static final int RESIDENT_ENTRIES = 700;

    private final SimulatedDisk disk;
    private final StoreSettings settings;
    private final RandomGenerator random;
    private final List<String> facts = new ArrayList<>();
    private Replicas replicas = Replicas.NONE;
    private SimulatedExecutors workers;
    private Store store;
    private PagedIndex<IndexEntry> index;
    private long nowMillis;

    public TestStore(Retention retention, long seed) {
        this(retention, seed, new SimulatedDisk(seed));
    }

    public TestStore(Retention retention, long seed, SimulatedDisk disk) {
        this.disk = disk;
        this.settings = new StoreSettings(
                retention, SEGMENT_BYTES, Long.MAX_VALUE, BATCH_BYTES, BATCH_BYTES, RESIDENT_ENTRIES, 1, 0);
        this.random = new SplittableRandom(seed);
        open();
    }

    /** Recovers, and returns every fact. The index is as it was at the last checkpoint. */
    public List<String> open() {
        facts.clear();
        workers = new SimulatedExecutors(random.nextLong());
        JournalFiles files = replicas.exist()
                ? JournalFiles.openReplicated(disk, settings, 0, random, nowMillis)
                : JournalFiles.open(disk, settings, random, nowMillis);
        store = new Store(files, openLog(files.writer()), settings, workers.executors(), random, nowMillis);
        index = store.pager().newIndex(1, IndexEntry.LAYOUT, () -> {});
        store.replay((kind, fact) -> {
            if (kind == TEXT) {
                facts.add(fact.text());
            } else {
                index.restore(IndexState.read(fact));
            }
        });
        return List.copyOf(facts);
    }

    /** Opens it anew, as one of several stores to which the test writes the same. */
    public void replicateWith(Replicas others) {
        replicas = others;
        open();
    }

    public List<String> facts() {
        return List.copyOf(facts);
    }

    public void append(String fact) {
        store.journal().appendFact(TEXT, new Encoder().text(fact));
        facts.add(fact);
    }

    /** Appends these as one unit, and syncs it. */
    public void write(String... unit) {
        Stream.of(unit).forEach(this::append);
        store.journal().requireSync();
        seal();
    }

    /** Writes synced facts until the journal has this many files, and returns all facts. */
    public List<String> fillSegments(int count) {
        while (files(".log").size() < count) {
            write(facts.size() + "x".repeat(500));
        }
        return List.copyOf(facts);
    }

    public Extent writeBlob(byte[] content) {
        Extent blob = store.journal().appendBlob(content);
        write();
        return blob;
    }

    /** Writes what has been appended, with no sync unless one was asked for. */
    public void seal() {
        store.journal().setTime(nowMillis);
        store.journal().seal(() -> {});
        runUntilIdle();
    }

    public void checkpoint(List<Extent> live) {
        beginCheckpoint(snapshot -> snapshot.keepBlobs(List.copyOf(live)));
        runUntilIdle();
    }

    public void beginCheckpoint(Consumer<Snapshot> roots) {
        store.checkpointer().begin(() -> snapshot(roots), nowMillis);
    }

    public void stopCleanly() {
        store.checkpointer().beginFinal(() -> snapshot(snapshot -> {}), () -> {});
        runUntilIdle();
        store.close();
    }

    public void advanceMillis(long millis) {
        nowMillis += millis;
    }

    public void runUntilIdle() {
        workers.runUntilIdle();
    }

    public boolean step() {
        return workers.step();
    }

    public List<String> files(String suffix) {
        return disk.list().stream().filter(name -> name.endsWith(suffix)).toList();
    }

    public byte[] contentOf(String name) {
        try (DiskFile file = disk.open(name)) {
            return file.read(0, (int) file.size()).array();
        }
    }

    public void flipBit(String name, long position) {
        try (DiskFile file = disk.open(name)) {
            file.write(position, ByteBuffer.wrap(new byte[] {
                (byte) (file.read(position, 1).get() ^ 1)
            }));
        }
    }

    public void truncate(String name, long size) {
        try (DiskFile file = disk.open(name)) {
            file.truncate(size);
        }
    }

    public SimulatedDisk disk() {
        return disk;
    }

    public Store store() {
        return store;
    }

    public PagedIndex<IndexEntry> index() {
        return index;
    }

    private DurableLog openLog(SegmentWriter files) {
        return new LogWithReplicas(new LocalLog(files, workers.executors().journal()), replicas);
    }

    private record LogWithReplicas(LocalLog local, Replicas replicas) implements DurableLog {
        @Override
        public void append(List<Batch> batches) {
            local.append(batches);
        }

        @Override
        public long releasedAddress() {
            return local.releasedAddress();
        }

        @Override
        public long syncedAddress() {
            return local.syncedAddress();
        }
    }

    private Snapshot snapshot(Consumer<Snapshot> roots) {
        // The blob of a split entry is here just the list of its parts.
        Snapshot snapshot = new Snapshot(blob -> new Decoder(blob).list(Extent::read), appends -> (kind, fact) -> {});
        facts.forEach(fact -> snapshot.add(new Item(TEXT, out -> out.text(fact))));
        snapshot.add(new Item(INDEX, index.state()::writeTo));
        snapshot.keep(index.state(), IndexEntry.LAYOUT, entry -> entry);
        roots.accept(snapshot);
        return snapshot;
    }

    private record Item(int code, Consumer<Encoder> writer) implements Snapshot.Item {
        @Override
        public void writeTo(Encoder out) {
            writer.accept(out);
        }
    }
}
