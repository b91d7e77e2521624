package dev.waypost.store.index;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.agrona.collections.IntArrayList;
import org.jspecify.annotations.Nullable;

/**
 * A first-in, first-out list of entries of any length, owned by the engine's thread. Offsets count from its creation.
 *
 * <pre>
 * head                         writtenEnd()         tail
 *  | front: in memory | on disk only | back: in memory only |
 * </pre>
 *
 * An index whose consumers keep up lives in {@code back} and touches no page.
 */
public final class Index<E> {
    private static final int MAX_BACK_ENTRIES = 4096;
    private static final int MAX_ENTRIES_IN_CHECKPOINT = 32;

    private final Pages pages;
    private final long id;
    private final Layout<E> layout;
    private final int perPage;
    private final Runnable whenLoaded;
    /** The slots of the pages from the head's on. */
    private final IntArrayList slots = new IntArrayList(0, -1);

    private ArrayDeque<E> front = new ArrayDeque<>(0);
    private ArrayDeque<E> back = new ArrayDeque<>(0);
    private long head;
    private long tail;
    /** The offset of an entry that is damaged beyond repair. */
    private long lost = -1;

    private boolean resident;
    private boolean loading;
    private boolean readerIsWaiting;

    /** Kept through an eviction, or readers that only peek at many indexes would evict each other for ever. */
    private @Nullable E evictedFirst;

    Index(Pages pages, long id, Layout<E> layout, Runnable whenLoaded) {
        this.pages = pages;
        this.id = id;
        this.layout = layout;
        this.perPage = Run.perPage(layout);
        this.whenLoaded = whenLoaded;
    }

    public long head() {
        return head;
    }

    public long tail() {
        return tail;
    }

    public long size() {
        return tail - head;
    }

    public void append(E entry) {
        back.addLast(entry);
        tail++;
        keep(1);
        if (back.size() >= Math.min(MAX_BACK_ENTRIES, pages.residentBudget())) {
            spill();
        }
    }

    /** The first entry. Null if there is none, or if it is on disk, in which case this starts loading it. */
    public @Nullable E peek() {
        if (head == writtenEnd()) {
            return back.peekFirst();
        }
        if (front.size() < perPage / 2 && frontEnd() < writtenEnd() && !loading && frontEnd() != lost) {
            loadAfterFront();
        }
        E first = front.isEmpty() ? evictedFirst : front.peekFirst();
        readerIsWaiting |= first == null;
        if (first == null && isHeadLost()) {
            pages.reportLost(id);
        }
        return first;
    }

    /** Whether the first entry is damaged beyond repair. */
    public boolean isHeadLost() {
        return head == lost && head < tail;
    }

    /** The entries from the first on, as far as they are in memory. */
    public Stream<E> upcoming() {
        if (front.isEmpty() && evictedFirst != null) {
            return Stream.of(evictedFirst);
        }
        return frontEnd() == writtenEnd() ? Stream.concat(front.stream(), back.stream()) : front.stream();
    }

    /** Drops the first entry, whether it is in memory or not. */
    public void advance() {
        if (head == tail) {
            throw new IllegalStateException("index " + id + " is empty at offset " + head);
        }
        boolean written = head < writtenEnd();
        if ((written ? front : back).pollFirst() != null) {
            pages.countResident(-1);
        }
        head++;
        evictedFirst = null;
        if (written && (head == writtenEnd() || head % perPage == 0)) {
            pages.slots().free(slots.removeAt(0));
        }
    }

    public void clear() {
        slots.forEachInt(pages.slots()::free);
        slots.clear();
        head = tail;
        evictedFirst = null;
        leaveMemory();
    }

    /** Valid between {@link Pages#checkpointBegan} and the next append. */
    public IndexState state() {
        return new IndexState(id, head, writtenEnd(), List.copyOf(slots), layout.writeAll(back));
    }

    /** Reads the whole index, blocking. Only for the end of recovery, when no page write is pending. */
    public void readAll(Consumer<E> action) {
        pages.files().forEach(state(), layout, action);
    }

    public void restore(IndexState state) {
        pages.restoring(state, layout);
        head = state.head();
        tail = state.writtenEnd();
        slots.addAll(state.slots());
        slots.forEachInt(pages.slots()::claim);
        List<E> unwritten = layout.readAll(state.unwritten());
        back.addAll(unwritten);
        tail += unwritten.size();
        keep(unwritten.size());
    }

    /** Writes a long back to pages. A deque never shrinks, so those that hold little are replaced with small ones. */
    void checkpointBegan() {
        if (back.size() > MAX_ENTRIES_IN_CHECKPOINT) {
            spill();
        }
        back = new ArrayDeque<>(back);
        if (front.size() <= MAX_ENTRIES_IN_CHECKPOINT) {
            front = new ArrayDeque<>(front);
        }
    }

    /** Marks the index as not resident if it has no entry in memory, and returns whether it did. */
    boolean leaveIfUnused() {
        resident = !front.isEmpty() || !back.isEmpty();
        return !resident;
    }

    /** Writes the back to pages. If the reader is about to need those entries, they stay in memory as well. */
    void spill() {
        if (back.isEmpty()) {
            return;
        }
        List<E> entries = List.copyOf(back);
        long first = writtenEnd();
        for (long offset = first; offset < tail; ) {
            if (pageNumber(offset) == slots.size()) {
                slots.addInt(pages.slots().take());
            }
            Run<E> run = runAt(offset, tail);
            pages.write(run, entries.subList((int) (offset - first), (int) (run.endOffset() - first)));
            offset = run.endOffset();
        }
        if (frontEnd() == first && front.size() < MAX_BACK_ENTRIES) {
            front.addAll(entries);
        } else {
            pages.countResident(-entries.size());
        }
        back = new ArrayDeque<>(0);
    }

    void evict() {
        spill();
        evictedFirst = front.isEmpty() ? evictedFirst : front.peekFirst();
        leaveMemory();
    }

    /** Like {@link #peek}, but starts no read if the first entry is in memory. */
    public @Nullable E glance() {
        E known = head == writtenEnd() ? back.peekFirst() : front.isEmpty() ? evictedFirst : front.peekFirst();
        return known != null ? known : peek();
    }

    public Listing<E> listing() {
        IndexState written = new IndexState(id, head, writtenEnd(), List.copyOf(slots), ByteBuffer.allocate(0));
        return new Listing<>(pages.files(), pages.writesSoFar(), written, layout, List.copyOf(back));
    }

    private void leaveMemory() {
        pages.countResident(-front.size() - back.size());
        pages.dismiss(this);
        resident = false;
        front = new ArrayDeque<>(0);
        back = new ArrayDeque<>(0);
    }

    private void loadAfterFront() {
        Run<E> run = runAt(frontEnd(), writtenEnd());
        loading = true;
        pages.read(run, (entries, isFinal) -> {
            // The index may have been evicted or cleared meanwhile.
            boolean isWanted = run.firstOffset() == frontEnd();
            boolean isDamaged = isWanted && entries.size() < run.count();
            if (isWanted) {
                front.addAll(entries);
                keep(entries.size());
            }
            if (isDamaged && !isFinal) {
                pages.afterRepair(this::loaded);
                return;
            }
            lost = isDamaged ? frontEnd() : lost;
            loaded();
        });
    }

    private void loaded() {
        loading = false;
        if (readerIsWaiting) {
            readerIsWaiting = false;
            whenLoaded.run();
        }
    }

    private void keep(int entries) {
        pages.countResident(entries);
        if (!resident) {
            resident = true;
            pages.admit(this);
        }
    }

    private Run<E> runAt(long offset, long limit) {
        return Run.within(id, layout, offset, limit, slots.getInt(pageNumber(offset)));
    }

    private int pageNumber(long offset) {
        return (int) (offset / perPage - head / perPage);
    }

    private long frontEnd() {
        return head + front.size();
    }

    private long writtenEnd() {
        return tail - back.size();
    }
}
