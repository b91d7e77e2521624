package dev.waypost.engine.storage;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.runtime.StateChange;
import dev.waypost.store.checkpoint.IncrementalSnapshotter;
import dev.waypost.store.checkpoint.Snapshot;
import dev.waypost.store.index.ElementLayout;
import dev.waypost.store.index.IndexEntry;
import dev.waypost.store.index.IndexListing;
import dev.waypost.store.index.IndexPager;
import dev.waypost.store.index.IndexState;
import dev.waypost.store.index.PagedIndex;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.agrona.collections.Long2ObjectHashMap;
import org.agrona.collections.LongLongConsumer;
import org.jspecify.annotations.Nullable;

/** The lists of one family, by owner and key. A list exists from its first element until it is empty again. */
public final class PagedLists<E> {
    private final ListFamily family;
    private final ElementLayout<E> layout;
    private final @Nullable Function<E, IndexEntry> keepsLive;
    private final IndexPager pager;
    private final BiConsumer<StateChange<ListRegistry>, Boolean> record;
    private final Long2ObjectHashMap<OwnerLists> byOwner = new Long2ObjectHashMap<>();
    private final IncrementalSnapshotter<PagedList> snapshotter = new IncrementalSnapshotter<>(this::addTo);
    private LongLongConsumer whenLoaded = (owner, key) -> {};
    private Consumer<LostHead> whenLost = element -> {};
    private @Nullable ChangeListener<E> changeListener;
    private long elementCount;

    PagedLists(
            ListFamily family,
            ElementLayout<E> layout,
            @Nullable Function<E, IndexEntry> keepsLive,
            IndexPager pager,
            BiConsumer<StateChange<ListRegistry>, Boolean> record) {
        this.family = family;
        this.layout = layout;
        this.keepsLive = keepsLive;
        this.pager = pager;
        this.record = record;
    }

    /** The listener is told a list's owner and key when the head that {@link #peek} missed has been read. */
    public void whenLoaded(LongLongConsumer listener) {
        whenLoaded = listener;
    }

    /** Over all the lists. */
    public long elementCount() {
        return elementCount;
    }

    /** The owners that have a list. A view, which the caller must not change. */
    public Set<Long> owners() {
        return byOwner.keySet();
    }

    public boolean exists(long owner, long key) {
        return find(owner, key) != null;
    }

    /** The keys of an owner's lists. A view, which the caller must not change. */
    public Set<Long> keys(long owner) {
        OwnerLists lists = byOwner.get(owner);
        return lists == null ? Set.of() : lists.byKey.keySet();
    }

    /** The same keys in ascending order. The order is maintained only for an owner for which this has been called. */
    NavigableSet<Long> sortedKeys(long owner) {
        OwnerLists lists = byOwner.get(owner);
        return lists == null ? Collections.emptyNavigableSet() : lists.sortedKeys();
    }

    /** The first element. Null if there is no such list, or while the element is being read from disk. */
    public @Nullable E peek(long owner, long key) {
        PagedIndex<E> list = find(owner, key);
        E first = list == null ? null : list.peek();
        if (first == null && list != null && list.isHeadLost()) {
            whenLost.accept(new LostHead(this, owner, key));
        }
        return first;
    }

    /** The elements from the first on, as far as they are in memory. */
    public Stream<E> upcoming(long owner, long key) {
        PagedIndex<E> list = find(owner, key);
        return list == null ? Stream.empty() : list.loadedHead();
    }

    public long size(long owner, long key) {
        PagedIndex<E> list = find(owner, key);
        return list == null ? 0 : list.size();
    }

    /** The list must exist. */
    public IndexListing<E> listing(long owner, long key) {
        return requireNonNull(find(owner, key)).listing();
    }

    /** All lists in order of owner, so a timing wheel's finer buckets, with the timers set first, come first. */
    public List<IndexListing<E>> listings() {
        return new TreeMap<>(byOwner)
                .values().stream()
                        .flatMap(lists -> lists.byKey.values().stream())
                        .map(list -> list.index.listing())
                        .toList();
    }

    /** See {@link PagedIndex#readAll}. */
    public void readAll(long owner, long key, Consumer<E> action) {
        PagedIndex<E> list = find(owner, key);
        if (list != null) {
            list.readAll(action);
        }
    }

    public void append(long owner, long key, E element, boolean durable) {
        record.accept(new ListFacts.ListAppended(idOf(owner, key), layout.writeAll(List.of(element))), durable);
    }

    /**
     * Removes the first elements. This requests no fsync: the facts that result from the elements are in the same
     * atomic unit.
     */
    public void advance(long owner, long key, long count) {
        record.accept(new ListFacts.ListAdvanced(idOf(owner, key), count), false);
    }

    /** Removes the first element and requests an fsync, for when no other fact of the atomic unit may request one. */
    void advanceDurably(long owner, long key) {
        record.accept(new ListFacts.ListAdvanced(idOf(owner, key), 1), true);
    }

    public void dropAll(long owner) {
        for (long key : List.copyOf(keys(owner))) {
            advance(owner, key, requireNonNull(find(owner, key)).size());
        }
    }

    /** Searches every list, since an index's id is a hash. */
    Stream<PagedIndex<?>> withIndexId(long indexId) {
        return byOwner.values().stream()
                .flatMap(lists -> lists.byKey.values().stream())
                .filter(list -> list.id.indexId() == indexId)
                .map(list -> list.index);
    }

    void whenLost(Consumer<LostHead> listener) {
        whenLost = listener;
    }

    void whenChanged(ChangeListener<E> listener) {
        changeListener = listener;
    }

    ListId idOf(long owner, long key) {
        return new ListId(family, owner, key);
    }

    void applyAppend(ListId id, ByteBuffer stored) {
        E element = layout.read(stored.duplicate());
        open(id).append(element);
        elementCount++;
        if (changeListener != null) {
            changeListener.appended(id, element);
        }
    }

    void applyAdvance(ListId id, long count) {
        OwnerLists lists = requireNonNull(byOwner.get(id.owner()));
        PagedList changing = requireNonNull(lists.byKey.get(id.key()));
        changing.checkpointed.beforeChange();
        PagedIndex<E> list = changing.index;
        elementCount -= count;
        if (count != list.size()) {
            LongStream.range(0, count).forEach(unused -> list.advance());
        } else {
            changing.checkpointed.remove();
            list.clear();
            lists.remove(id.key());
            if (lists.byKey.isEmpty()) {
                byOwner.remove(id.owner());
            }
        }
        if (changeListener != null) {
            changeListener.advanced(id, count);
        }
    }

    void applyRestore(ListId id, IndexState state) {
        PagedIndex<E> list = open(id);
        list.restore(state);
        elementCount += list.size();
    }

    void addTo(Snapshot snapshot) {
        snapshotter.begin(snapshot);
    }

    private void addTo(PagedList list, Snapshot snapshot) {
        IndexState state = list.index.state();
        snapshot.add(new ListFacts.ListRestored(list.id, state));
        if (keepsLive != null) {
            snapshot.keep(state, layout, keepsLive);
        } else {
            snapshot.keep(state, layout);
        }
    }

    private @Nullable PagedIndex<E> find(long owner, long key) {
        PagedList list = findList(owner, key);
        return list == null ? null : list.index;
    }

    private @Nullable PagedList findList(long owner, long key) {
        OwnerLists lists = byOwner.get(owner);
        return lists == null ? null : lists.byKey.get(key);
    }

    /** Finds or creates a list that is about to change. */
    private PagedIndex<E> open(ListId id) {
        PagedList list = findList(id.owner(), id.key());
        if (list == null) {
            list = new PagedList(id);
            byOwner.computeIfAbsent(id.owner(), unused -> new OwnerLists()).add(id.key(), list);
        }
        list.checkpointed.beforeChange();
        return list.index;
    }

    /** Is told of each fact that has changed a list, whether this node has decided it or its leader has. */
    interface ChangeListener<E> {
        void appended(ListId list, E element);

        void advanced(ListId list, long count);
    }

    /** The first element of a list, which is damaged beyond repair. */
    public record LostHead(PagedLists<?> lists, long owner, long key) {
        public ListFamily family() {
            return lists.family;
        }

        /** Removes the damaged element. Returns false if it has left the list meanwhile. */
        public boolean drop() {
            PagedIndex<?> list = lists.find(owner, key);
            if (list == null || !list.isHeadLost()) {
                return false;
            }
            lists.advanceDurably(owner, key);
            lists.whenLoaded.accept(owner, key);
            return true;
        }
    }

    private final class PagedList {
        final ListId id;
        final PagedIndex<E> index;
        final IncrementalSnapshotter<PagedList>.Member checkpointed;

        PagedList(ListId id) {
            this.id = id;
            this.index = pager.newIndex(id.indexId(), layout, () -> whenLoaded.accept(id.owner(), id.key()));
            this.checkpointed = snapshotter.add(this);
        }
    }

    private final class OwnerLists {
        final Long2ObjectHashMap<PagedList> byKey = new Long2ObjectHashMap<>();
        private @Nullable NavigableSet<Long> sorted;

        void add(long key, PagedList list) {
            byKey.put(key, list);
            if (sorted != null) {
                sorted.add(key);
            }
        }

        void remove(long key) {
            byKey.remove(key);
            if (sorted != null) {
                sorted.remove(key);
            }
        }

        NavigableSet<Long> sortedKeys() {
            if (sorted == null) {
                sorted = new TreeSet<>(byKey.keySet());
            }
            return sorted;
        }
    }
}
