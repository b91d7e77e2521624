package dev.waypost.store.index;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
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
public final class PagedIndex<E> {
    private static final int MAX_BACK_ENTRIES = 4096;
    private static final int MAX_ENTRIES_IN_CHECKPOINT = 32;

    private final IndexPager pager;
    private final long id;
    private final ElementLayout<E> layout;
    private final int perPage;
    private final Runnable whenLoaded;
    private final long createdAtAddress;
    /** The slots of the pages from the head's on. */
    private final IntArrayList slots = new IntArrayList(0, -1);

    private ArrayDeque<E> front = new ArrayDeque<>(0);
    private ArrayDeque<E> back = new ArrayDeque<>(0);
    private long head;
    private long tail;
    /** The offset of an entry that is damaged beyond repair. */
    private long lostOffset = -1;

    /** How many entries count against the budget of all indexes. */
    private int countedEntries;

    private boolean resident;
    private boolean loading;
    private boolean readerIsWaiting;

    /** Kept through an eviction, or readers that only peek at many indexes would evict each other for ever. */
    private @Nullable E evictedFirst;

    PagedIndex(IndexPager pager, long id, ElementLayout<E> layout, Runnable whenLoaded, long createdAtAddress) {
        this.createdAtAddress = createdAtAddress;
        this.pager = pager;
        this.id = id;
        this.layout = layout;
        this.perPage = PageRange.perPage(layout);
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
        recount();
        if (back.size() >= Math.min(MAX_BACK_ENTRIES, pager.residentBudget())) {
            spill();
        }
    }

    /** The first entry. Null if there is none, or if it is on disk, in which case this starts loading it. */
    public @Nullable E peek() {
        if (head == writtenEnd()) {
            return back.peekFirst();
        }
        if (front.size() < perPage / 2 && frontEnd() < writtenEnd() && !loading && frontEnd() != lostOffset) {
            loadAfterFront();
        }
        E first = front.isEmpty() ? evictedFirst : front.peekFirst();
        readerIsWaiting |= first == null;
        if (first == null && isHeadLost()) {
            pager.reportLost(id);
        }
        return first;
    }

    /** Whether the first entry is damaged beyond repair. */
    public boolean isHeadLost() {
        return head == lostOffset && head < tail;
    }

    /** The entries from the first on, as far as they are in memory. */
    public Stream<E> loadedHead() {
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
        (written ? front : back).pollFirst();
        head++;
        evictedFirst = null;
        recount();
        if (written && (head == writtenEnd() || head % perPage == 0)) {
            pager.slots().free(slots.removeAt(0));
        }
    }

    /** Gives the next entry of an empty index a later offset. */
    public void skipTo(long offset) {
        if (head != tail || offset < tail) {
            throw new IllegalStateException("index %d cannot skip from %d to %d".formatted(id, head, offset));
        }
        tail = offset;
        clear();
    }

    public void clear() {
        slots.forEachInt(pager.slots()::free);
        slots.clear();
        head = tail;
        evictedFirst = null;
        dropFromMemory();
    }

    /** Valid between {@link IndexPager#checkpointBegan} and the next append. */
    public IndexState state() {
        return new IndexState(id, head, writtenEnd(), List.copyOf(slots), layout.writeAll(back));
    }

    /**
     * Reads the whole index, blocking. Only for the end of recovery, when no page write is pending. A damaged page is
     * read again after its repair, so the action may get an element later, or twice.
     */
    public void readAll(Consumer<E> action) {
        for (PageRange<E> range : PageRange.allOf(state(), layout)) {
            List<@Nullable E> elements = pager.files().readIntact(range);
            elements.stream().filter(Objects::nonNull).forEach(action);
            if (elements.contains(null)) {
                readAfterRepair(range.firstOffset(), range.endOffset(), action);
            }
        }
        back.forEach(action);
    }

    public void restore(IndexState state) {
        pager.restoring(state, layout);
        head = state.head();
        tail = state.writtenEnd();
        slots.addAll(state.slots());
        slots.forEachInt(pager.slots()::markTaken);
        List<E> unwritten = layout.readAll(state.unwritten());
        back.addAll(unwritten);
        tail += unwritten.size();
        recount();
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

    /** Marks the index as not resident if it has no entry to evict, and returns whether it did. */
    boolean evictIfEmpty() {
        resident = countedEntries > 0;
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
                slots.addInt(pager.slots().allocate());
            }
            PageRange<E> range = rangeAt(offset, tail);
            pager.write(range, entries.subList((int) (offset - first), (int) (range.endOffset() - first)));
            offset = range.endOffset();
        }
        if (frontEnd() == first && front.size() < MAX_BACK_ENTRIES) {
            front.addAll(entries);
        }
        back = new ArrayDeque<>(0);
        recount();
    }

    void evict() {
        spill();
        evictedFirst = front.isEmpty() ? evictedFirst : front.peekFirst();
        dropFromMemory();
    }

    /** Like {@link #peek}, but starts no read if the first entry is in memory. */
    public @Nullable E peekWithoutReadAhead() {
        E known = head == writtenEnd() ? back.peekFirst() : front.isEmpty() ? evictedFirst : front.peekFirst();
        return known != null ? known : peek();
    }

    public IndexListing<E> listing() {
        IndexState written = new IndexState(id, head, writtenEnd(), List.copyOf(slots), ByteBuffer.allocate(0));
        return new IndexListing<>(pager.files(), pager.writesSoFar(), written, layout, List.copyOf(back));
    }

    /** An address within the unit of the journal that made this index, or a later one. */
    long createdAtAddress() {
        return createdAtAddress;
    }

    /**
     * A read, for the index thread, of the elements between two offsets in one page. Damaged elements have no bytes.
     */
    Supplier<Map<Long, byte[]>> storedElements(long from, long to) {
        long first = Math.max(from, head);
        long end = Math.min(to, tail);
        PageRange<E> paged = first < Math.min(end, writtenEnd()) ? rangeAt(first, Math.min(end, writtenEnd())) : null;
        long firstUnwritten = Math.max(first, writtenEnd());
        List<E> unwritten = back.stream()
                .skip(firstUnwritten - writtenEnd())
                .limit(Math.max(0, end - firstUnwritten))
                .toList();
        return () -> {
            Map<Long, byte[]> stored = new HashMap<>();
            if (paged != null) {
                encode(pager.files().readIntact(paged), first, stored);
            }
            encode(unwritten, firstUnwritten, stored);
            return stored;
        };
    }

    private void encode(List<? extends @Nullable E> elements, long firstOffset, Map<Long, byte[]> target) {
        long offset = firstOffset;
        for (E element : elements) {
            PageRange<E> one = new PageRange<>(id, layout, offset, 1, 0);
            target.put(
                    offset++,
                    element == null
                            ? new byte[0]
                            : PageFiles.encode(one, List.of(element)).array());
        }
    }

    private void dropFromMemory() {
        pager.removeResident(this);
        resident = false;
        front = new ArrayDeque<>(0);
        back = new ArrayDeque<>(0);
        recount();
    }

    private void loadAfterFront() {
        PageRange<E> range = rangeAt(frontEnd(), writtenEnd());
        loading = true;
        pager.read(range, (entries, isFinal) -> {
            // The index may have been evicted or cleared meanwhile.
            boolean isWanted = range.firstOffset() == frontEnd();
            boolean isDamaged = isWanted && entries.size() < range.count();
            if (isWanted) {
                front.addAll(entries);
                recount();
            }
            if (isDamaged && !isFinal) {
                pager.afterRepair(this::loaded);
                return;
            }
            lostOffset = isDamaged ? frontEnd() : lostOffset;
            loaded();
        });
    }

    private void readAfterRepair(long from, long to, Consumer<E> action) {
        pager.afterRepair(() -> {
            if (head < to) {
                PageRange<E> range = rangeAt(Math.max(from, head), to);
                pager.read(range, (entries, isFinal) -> {
                    entries.stream()
                            .skip(Math.max(0, head - range.firstOffset()))
                            .forEach(action);
                    if (entries.size() < range.count() && !isFinal) {
                        readAfterRepair(from, to, action);
                    }
                });
            }
        });
    }

    private void loaded() {
        loading = false;
        if (readerIsWaiting) {
            readerIsWaiting = false;
            whenLoaded.run();
        }
    }

    /** An eviction keeps the first entry, so that entry is not counted, and an index of one entry is never evicted. */
    private void recount() {
        int entries = Math.max(0, front.size() + back.size() - (evictedFirst == null ? 1 : 0));
        pager.countResident(entries - countedEntries);
        countedEntries = entries;
        if (entries > 0 && !resident) {
            resident = true;
            pager.addResident(this);
        }
    }

    private PageRange<E> rangeAt(long offset, long limit) {
        return PageRange.within(id, layout, offset, limit, slots.getInt(pageNumber(offset)));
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
