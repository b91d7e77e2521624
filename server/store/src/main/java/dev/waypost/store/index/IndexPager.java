package dev.waypost.store.index;

import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Pages all indexes in and out, on the engine's thread. It allocates slots, keeps the entries in memory within one
 * budget, and sends reads and writes to the index thread, whose order makes a read see every earlier write.
 */
public final class IndexPager {
    private static final int MAX_UNWRITTEN_ENTRIES = 200_000;
    private static final long REPLICA_READ_TIMEOUT_SECONDS = 2;

    private final PageFiles files;
    private final Executor engineThread;
    private final Executor indexThread;
    private int residentBudget;
    private final LongSupplier journalEnd;
    private final PageSlots slots = new PageSlots();
    private final Set<PagedIndex<?>> resident = new LinkedHashSet<>();
    private final List<Runnable> awaitingRepair = new ArrayList<>();
    private LongConsumer onLostHead = indexId -> {};
    private LongFunction<@Nullable PagedIndex<?>> indexById = indexId -> null;
    private @Nullable CompletableFuture<Void> writesSoFar;
    private int residentEntries;
    private int unwrittenEntries;
    /**
     * A checkpoint raises the limit for its own writes, and it falls at half the disk's pace, so the engine slows but
     * goes on.
     */
    private int unwrittenLimit = MAX_UNWRITTEN_ENTRIES;

    private boolean recovering = true;
    private BiConsumer<IndexState, Integer> onRestore = (index, elementBytes) -> {};

    public IndexPager(
            PageFiles files, Executor engineThread, Executor indexThread, int residentBudget, LongSupplier journalEnd) {
        this.journalEnd = journalEnd;
        this.files = files;
        this.engineThread = engineThread;
        this.indexThread = indexThread;
        this.residentBudget = residentBudget;
    }

    /**
     * Makes an empty index.
     *
     * @param whenLoaded runs when entries that {@link PagedIndex#peek} was missing have arrived
     */
    public <E> PagedIndex<E> newIndex(long id, ElementLayout<E> layout, Runnable whenLoaded) {
        // What recovery makes was made before the journal's end.
        return new PagedIndex<>(this, id, layout, whenLoaded, journalEnd.getAsLong() - (recovering ? 1 : 0));
    }

    /** Sets how an index is found when another replica asks for its elements. */
    public void findIndexesWith(LongFunction<@Nullable PagedIndex<?>> finder) {
        indexById = finder;
    }

    /** Answers {@link ReplicaReader#elements}. It blocks, so any thread but the store's own may call it. */
    public Map<Long, byte[]> readForReplica(long indexId, long from, int count, long asOfAddress) throws IOException {
        Supplier<Supplier<Map<Long, byte[]>>> listing = () -> {
            PagedIndex<?> index = indexById.apply(indexId);
            // A list that was emptied and made again has its former id, and other elements at the same offsets.
            return index != null && index.createdAtAddress() < asOfAddress && asOfAddress <= journalEnd.getAsLong()
                    ? index.storedElements(from, from + count)
                    : Map::of;
        };
        try {
            return CompletableFuture.supplyAsync(listing, engineThread)
                    .thenCompose(read -> CompletableFuture.supplyAsync(read, indexThread))
                    .orTimeout(REPLICA_READ_TIMEOUT_SECONDS, TimeUnit.SECONDS)
                    .join();
        } catch (CompletionException failed) {
            throw new IOException("cannot read its index: " + failed.getCause(), failed);
        }
    }

    /** Call once the checkpoint's indexes are restored, before the journal is replayed. */
    public void openFiles() {
        files.keepOnly(slots.files());
    }

    /** Ends recovery. During recovery the caller writes pages itself, so that replay cannot outrun the disk. */
    public void recovered() {
        recovering = false;
    }

    public boolean hasRoom() {
        return unwrittenEntries < unwrittenLimit;
    }

    public void setResidentBudget(int entries) {
        residentBudget = entries;
    }

    /** Moves whole indexes out of memory, the longest resident first, until the budget holds. */
    public void evictToBudget() {
        while (residentEntries > residentBudget) {
            resident.iterator().next().evict();
        }
    }

    /** Starts writing the entries that are only in memory. {@link #afterWrites} tells when that is done. */
    public void checkpointBegan() {
        resident.forEach(PagedIndex::checkpointBegan);
        unwrittenLimit = Math.max(unwrittenLimit, unwrittenEntries);
        resident.removeIf(PagedIndex::evictIfEmpty);
        slots.checkpointBegan();
        if (files.isReplicated()) {
            indexThread.execute(files::verifyFiles);
        }
    }

    /** Runs the action after every page write requested so far. Callable from any thread. */
    public void afterWrites(Runnable action) {
        indexThread.execute(action);
    }

    public void checkpointIsDurable() {
        BitSet emptied = slots.files();
        slots.checkpointIsDurable();
        emptied.andNot(slots.files());
        emptied.stream().forEach(number -> indexThread.execute(() -> files.delete(number)));
    }

    /** The listener gets an index's id whenever a reader asks for a head that is {@link PagedIndex#isHeadLost lost}. */
    public void onLostHead(LongConsumer listener) {
        onLostHead = listener;
    }

    /** Whether a reader waits for a damaged page, which the next checkpoint repairs if it can. */
    public boolean awaitsRepair() {
        return !awaitingRepair.isEmpty() && !files.awaitsReplicas();
    }

    public void resumeAfterRepair() {
        List<Runnable> readers = List.copyOf(awaitingRepair);
        awaitingRepair.clear();
        readers.forEach(Runnable::run);
    }

    /** Lets go of the indexes and their owners. */
    public void close() {
        resident.clear();
        awaitingRepair.clear();
        onLostHead = indexId -> {};
        indexById = indexId -> null;
    }

    void afterRepair(Runnable reader) {
        awaitingRepair.add(reader);
    }

    void reportLost(long indexId) {
        onLostHead.accept(indexId);
    }

    PageFiles files() {
        return files;
    }

    void onRestore(BiConsumer<IndexState, Integer> listener) {
        onRestore = listener;
    }

    void restoring(IndexState index, ElementLayout<?> layout) {
        onRestore.accept(index, layout.sizeBytes());
    }

    PageSlots slots() {
        return slots;
    }

    int residentBudget() {
        return residentBudget;
    }

    void addResident(PagedIndex<?> index) {
        resident.add(index);
    }

    void removeResident(PagedIndex<?> index) {
        resident.remove(index);
    }

    void countResident(int entries) {
        residentEntries += entries;
    }

    <E> void write(PageRange<E> range, List<E> entries) {
        if (recovering) {
            files.write(range, entries);
            return;
        }
        writesSoFar = null;
        unwrittenEntries += range.count();
        indexThread.execute(() -> {
            files.write(range, entries);
            engineThread.execute(() -> {
                unwrittenEntries -= range.count();
                unwrittenLimit = Math.max(MAX_UNWRITTEN_ENTRIES, unwrittenLimit - (range.count() + 1) / 2);
            });
        });
    }

    /** The callback gets the elements before the first damaged one, and whether that one is beyond repair. */
    <E> void read(PageRange<E> range, BiConsumer<List<E>, Boolean> then) {
        indexThread.execute(() -> {
            boolean isFinal = files.isLost(range);
            List<E> entries =
                    files.readIntact(range).stream().takeWhile(Objects::nonNull).toList();
            engineThread.execute(() -> then.accept(entries, isFinal));
        });
    }

    /** Completes when every page write requested so far is done. */
    public CompletableFuture<Void> writesSoFar() {
        if (writesSoFar == null) {
            writesSoFar = CompletableFuture.runAsync(() -> {}, unwrittenEntries == 0 ? Runnable::run : indexThread);
        }
        return writesSoFar;
    }
}
