package dev.waypost.history.job;

import dev.waypost.engine.budget.Account;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.history.search.Cursor;
import dev.waypost.history.search.Filter;
import dev.waypost.history.search.Refs;
import dev.waypost.history.search.Search;
import dev.waypost.history.story.Story;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The messages that an action applies to: those with these refs or, if that is null, all that match the filter. */
public record Selection(@Nullable List<Long> refs, Filter filter) {
    private static final int MAX_MESSAGES = 1_000_000;

    static Selection read(Decoder in) {
        return new Selection(in.optional(refs -> refs.list(Decoder::number)), Filter.read(in));
    }

    void writeTo(Encoder out) {
        filter.writeTo(out.optional(refs, (given, list) -> list.list(given, (ref, item) -> item.number(ref))));
    }

    /**
     * Adds the targets to the set, oldest first. They are found in another order, so they wait in memory to be sorted.
     *
     * @param targetBytes the heap that one target takes until it is stored
     * @param choose either counts the message in the set and returns its target, or records a skip and returns null
     */
    <T> void addTo(SetBuilder<T> set, Action<T> action, int targetBytes, Function<Story, @Nullable T> choose) {
        List<T> targets = new ArrayList<>();
        AtomicReference<Refusal> outOfMemory = new AtomicReference<>();
        try (Account memory = set.reading().desk().memory().open(outOfMemory::set)) {
            memory.belongTo(set.reading().host());
            forEach(set, story -> {
                T target = choose.apply(story);
                if (target != null) {
                    targets.add(target);
                    memory.add(targetBytes);
                }
                Refusal refusal = outOfMemory.get();
                if (refusal != null) {
                    throw refusal;
                }
                if (set.found() > MAX_MESSAGES) {
                    throw Refusal.preconditionFailed(
                            "more than %d messages match; narrow the filter".formatted(MAX_MESSAGES));
                }
            });
            targets.sort(
                    Comparator.comparingLong(target -> action.blobOf(target).address()));
            targets.forEach(set::add);
        }
    }

    private void forEach(SetBuilder<?> set, Consumer<Story> visitor) {
        if (refs == null) {
            Search.run(
                    set.reading(),
                    filter,
                    Cursor.START,
                    story -> {
                        if (set.predates(story.ref())) {
                            visitor.accept(story);
                        }
                        return true;
                    },
                    set::report);
            return;
        }
        Refs found = new Refs(set.reading(), Set.copyOf(refs));
        // Two refs can name one message, since the addresses of its copies are refs too.
        Set<Long> seen = new HashSet<>();
        for (long ref : new TreeSet<>(refs)) {
            Story story = found.storyOf(ref);
            if (seen.add(story.ref())) {
                visitor.accept(story);
            }
            set.report();
        }
    }
}
