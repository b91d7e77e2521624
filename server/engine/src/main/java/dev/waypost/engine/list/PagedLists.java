package dev.waypost.engine.list;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.fact.Fact;
import dev.waypost.store.checkpoint.Snapshot;
import dev.waypost.store.checkpoint.Sweep;
import dev.waypost.store.index.Entry;
import dev.waypost.store.index.Index;
import dev.waypost.store.index.IndexState;
import dev.waypost.store.index.Layout;
import dev.waypost.store.index.Listing;
import dev.waypost.store.index.Pages;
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
import org.jspecify.annotations.Nullable;

/** The lists of one family, by owner and key. A list exists from its first element until it is empty again. */
public final class PagedLists<E> {
    private final Family family;
    private final Layout<E> layout;
    private final @Nullable Function<E, Entry> keepsLive;
    private final Pages pages;
    private final BiConsumer<Fact<Lists>, Boolean> record;
    private final Long2ObjectHashMap<Owned> byOwner = new Long2ObjectHashMap<>();
    private final Sweep<PagedList> sweep = new Sweep<>(this::describe);
    private LoadListener whenLoaded = (owner, key) -> {};
    private Consumer<Lost> whenLost = element -> {};
    private long elementCount;

    PagedLists(
            Family family,
            Layout<E> layout,
            @Nullable Function<E, Entry> keepsLive,
            Pages pages,
            BiConsumer<Fact<Lists>, Boolean> record) {
        this.family = family;
        this.layout = layout;
        this.keepsLive = keepsLive;
        this.pages = pages;
        this.record = record;
    }

    /**
     * The listener is called when elements for which {@link #peek} returned null have been read from disk.
     */
    public void whenLoaded(LoadListener listener) {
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
        Owned lists = byOwner.get(owner);
        return lists == null ? Set.of() : lists.byKey.keySet();
    }

    /** The same keys in ascending order. The order is maintained only for an owner for which this has been called. */
    public NavigableSet<Long> sortedKeys(long owner) {
        Owned lists = byOwner.get(owner);
        return lists == null ? Collections.emptyNavigableSet() : lists.sortedKeys();
    }

    /** The first element. Null if there is no such list, or while the element is being read from disk. */
    public @Nullable E peek(long owner, long key) {
        Index<E> list = find(owner, key);
        E first = list == null ? null : list.peek();
        if (first == null && list != null && list.isHeadLost()) {
            whenLost.accept(new Lost(this, owner, key));
        }
        return first;
    }

    /** The elements from the first on, as far as they are in memory. */
    public Stream<E> upcoming(long owner, long key) {
        Index<E> list = find(owner, key);
        return list == null ? Stream.empty() : list.upcoming();
    }

    public long size(long owner, long key) {
        Index<E> list = find(owner, key);
        return list == null ? 0 : list.size();
    }

    /** The list must exist. */
    public Listing<E> listing(long owner, long key) {
        return requireNonNull(find(owner, key)).listing();
    }

    /**
     * All lists, in order of owner. So a timing wheel's finer buckets come first, which hold the timers that were set
     * first.
     */
    public List<Listing<E>> listings() {
        return new TreeMap<>(byOwner)
                .values().stream()
                        .flatMap(lists -> lists.byKey.values().stream())
                        .map(list -> list.index.listing())
                        .toList();
    }

    /** Blocks, so it is only for the end of recovery. */
    public void readAll(long owner, long key, Consumer<E> action) {
        Index<E> list = find(owner, key);
        if (list != null) {
            list.readAll(action);
        }
    }

    public void append(long owner, long key, E element, boolean durable) {
        record.accept(
                new ListFacts.Appended(new ListName(family, owner, key), layout.writeAll(List.of(element))), durable);
    }

    /**
     * Removes the first elements. This requests no fsync: the facts that result from the elements are in the same
     * atomic unit.
     */
    public void advance(long owner, long key, long count) {
        record.accept(new ListFacts.Advanced(new ListName(family, owner, key), count), false);
    }

    /** Removes the first element and requests an fsync, for when no other fact of the atomic unit may request one. */
    public void advanceDurably(long owner, long key) {
        record.accept(new ListFacts.Advanced(new ListName(family, owner, key), 1), true);
    }

    public void dropAll(long owner) {
        for (long key : List.copyOf(keys(owner))) {
            advance(owner, key, requireNonNull(find(owner, key)).size());
        }
    }

    void whenLost(Consumer<Lost> listener) {
        whenLost = listener;
    }

    void applyAppend(ListName name, ByteBuffer element) {
        open(name).append(layout.read(element.duplicate()));
        elementCount++;
    }

    void applyAdvance(ListName name, long count) {
        Owned lists = requireNonNull(byOwner.get(name.owner()));
        PagedList changing = requireNonNull(lists.byKey.get(name.key()));
        changing.checkpointed.beforeChange();
        Index<E> list = changing.index;
        elementCount -= count;
        if (count != list.size()) {
            LongStream.range(0, count).forEach(unused -> list.advance());
            return;
        }
        changing.checkpointed.remove();
        list.clear();
        lists.remove(name.key());
        if (lists.byKey.isEmpty()) {
            byOwner.remove(name.owner());
        }
    }

    void applyRestore(ListName name, IndexState state) {
        Index<E> list = open(name);
        list.restore(state);
        elementCount += list.size();
    }

    void describe(Snapshot snapshot) {
        sweep.begin(snapshot);
    }

    private void describe(PagedList list, Snapshot snapshot) {
        IndexState state = list.index.state();
        snapshot.add(new ListFacts.Restored(list.name, state));
        if (keepsLive != null) {
            snapshot.keep(state, layout, keepsLive);
        } else {
            snapshot.keep(state, layout);
        }
    }

    private @Nullable Index<E> find(long owner, long key) {
        PagedList list = findList(owner, key);
        return list == null ? null : list.index;
    }

    private @Nullable PagedList findList(long owner, long key) {
        Owned lists = byOwner.get(owner);
        return lists == null ? null : lists.byKey.get(key);
    }

    /** Finds or creates a list that is about to change. */
    private Index<E> open(ListName name) {
        PagedList list = findList(name.owner(), name.key());
        if (list == null) {
            list = new PagedList(name);
            byOwner.computeIfAbsent(name.owner(), unused -> new Owned()).add(name.key(), list);
        }
        list.checkpointed.beforeChange();
        return list.index;
    }

    public interface LoadListener {
        void loaded(long owner, long key);
    }

    /** The first element of a list, which is damaged beyond repair. */
    public record Lost(PagedLists<?> lists, long owner, long key) {
        public Family family() {
            return lists.family;
        }

        /** Removes the damaged element. Returns false if it has left the list meanwhile. */
        public boolean drop() {
            Index<?> list = lists.find(owner, key);
            if (list == null || !list.isHeadLost()) {
                return false;
            }
            lists.advanceDurably(owner, key);
            lists.whenLoaded.loaded(owner, key);
            return true;
        }
    }

    private final class PagedList {
        final ListName name;
        final Index<E> index;
        final Sweep<PagedList>.Member checkpointed;

        PagedList(ListName name) {
            this.name = name;
            this.index = pages.newIndex(name.indexId(), layout, () -> whenLoaded.loaded(name.owner(), name.key()));
            this.checkpointed = sweep.add(this);
        }
    }

    private final class Owned {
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
