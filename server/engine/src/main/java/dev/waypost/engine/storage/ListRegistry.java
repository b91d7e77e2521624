package dev.waypost.engine.storage;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.runtime.FactRecorder;
import dev.waypost.store.checkpoint.Snapshot;
import dev.waypost.store.index.ElementLayout;
import dev.waypost.store.index.IndexEntry;
import dev.waypost.store.index.IndexPager;
import dev.waypost.store.index.PagedIndex;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The paged lists of every family, so that facts can be applied to them and checkpoints can include them. */
public final class ListRegistry {
    private final FactRecorder recorder;
    private final IndexPager pager;
    private final Map<ListFamily, PagedLists<?>> families = new EnumMap<>(ListFamily.class);

    public ListRegistry(FactRecorder recorder, IndexPager pager) {
        this.recorder = recorder;
        this.pager = pager;
    }

    /**
     * Adds a family, before anything is replayed.
     *
     * @param keepsLive the message that an element keeps from being compacted away; null if elements keep none
     */
    public <E> PagedLists<E> add(
            ListFamily family, ElementLayout<E> layout, @Nullable Function<E, IndexEntry> keepsLive) {
        PagedLists<E> lists = new PagedLists<>(
                family, layout, keepsLive, pager, (fact, durable) -> recorder.record(fact, this, durable));
        families.put(family, lists);
        return lists;
    }

    /** The listener is called whenever a reader asks for a first element that is damaged beyond repair. */
    public void whenLost(Consumer<PagedLists.LostHead> listener) {
        families.values().forEach(lists -> lists.whenLost(listener));
    }

    /** Null unless exactly one list has this index id. */
    public @Nullable PagedIndex<?> findIndex(long indexId) {
        List<PagedIndex<?>> found = requireNonNull(families.get(ListId.familyOf(indexId)))
                .withIndexId(indexId)
                .toList();
        return found.size() == 1 ? found.get(0) : null;
    }

    public void addTo(Snapshot snapshot) {
        families.values().forEach(lists -> lists.addTo(snapshot));
    }

    PagedLists<?> of(ListId name) {
        return requireNonNull(families.get(name.family()));
    }
}
