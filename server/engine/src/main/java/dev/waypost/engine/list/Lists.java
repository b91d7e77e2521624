package dev.waypost.engine.list;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.fact.Recorder;
import dev.waypost.store.checkpoint.Snapshot;
import dev.waypost.store.index.Entry;
import dev.waypost.store.index.Layout;
import dev.waypost.store.index.Pages;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The paged lists of every family, so that facts can be applied to them and checkpoints can include them. */
public final class Lists {
    private final Recorder recorder;
    private final Pages pages;
    private final Map<Family, PagedLists<?>> families = new EnumMap<>(Family.class);

    public Lists(Recorder recorder, Pages pages) {
        this.recorder = recorder;
        this.pages = pages;
    }

    /**
     * Adds a family, before anything is replayed.
     *
     * @param keepsLive the message that an element keeps from being compacted away; null if elements keep none
     */
    public <E> PagedLists<E> add(Family family, Layout<E> layout, @Nullable Function<E, Entry> keepsLive) {
        PagedLists<E> lists = new PagedLists<>(
                family, layout, keepsLive, pages, (fact, durable) -> recorder.record(fact, this, durable));
        families.put(family, lists);
        return lists;
    }

    /** The listener is called whenever a reader asks for a first element that is damaged beyond repair. */
    public void whenLost(Consumer<PagedLists.Lost> listener) {
        families.values().forEach(lists -> lists.whenLost(listener));
    }

    public void describe(Snapshot snapshot) {
        families.values().forEach(lists -> lists.describe(snapshot));
    }

    PagedLists<?> of(ListName name) {
        return requireNonNull(families.get(name.family()));
    }
}
