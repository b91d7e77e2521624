package dev.waypost.history.job;

import dev.waypost.engine.api.budget.MemoryAccount;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.history.search.MessageSearch;
import dev.waypost.history.search.RefResolver;
import dev.waypost.history.search.SearchCursor;
import dev.waypost.history.search.SearchFilter;
import dev.waypost.history.trace.MessageTrace;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The messages that an action applies to: those with these refs or, if that is null, all that match the filter. */
public record MessageSelection(@Nullable List<Long> refs, SearchFilter filter) {
    private static final int MAX_MESSAGES = 1_000_000;
    /** The heap that it takes to sort one target. */
    private static final int SORTING_BYTES = 40;

    static MessageSelection read(Decoder in) {
        return new MessageSelection(in.optional(refs -> refs.list(Decoder::number)), SearchFilter.read(in));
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
    <T> void addTo(TargetSetBuilder<T> set, int targetBytes, Function<MessageTrace, @Nullable T> choose) {
        List<TargetSetBuilder.Dated<T>> targets = new ArrayList<>();
        AtomicReference<Refusal> outOfMemory = new AtomicReference<>();
        try (MemoryAccount memory = set.reader().broker().memory().open(outOfMemory::set)) {
            memory.setHost(set.reader().host());
            forEach(set, trace -> {
                T target = choose.apply(trace);
                if (target != null) {
                    targets.add(new TargetSetBuilder.Dated<>(target, trace.publishedAtMillis()));
                    memory.add(targetBytes + SORTING_BYTES);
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
            set.addOldestFirst(targets);
        }
    }

    private void forEach(TargetSetBuilder<?> set, Consumer<MessageTrace> visitor) {
        if (refs == null) {
            MessageSearch.Visitor visitIfOlder = (trace, after) -> {
                if (set.predatesJob(Shards.isShared(trace.ref()) ? trace.blob().address() : trace.ref())) {
                    visitor.accept(trace);
                }
                return true;
            };
            for (int shard = 0; shard < set.reader().shardCount(); shard++) {
                MessageSearch.run(set.reader(), shard, filter, SearchCursor.START, visitIfOlder, set::reportProgress);
            }
            return;
        }
        RefResolver resolver = new RefResolver(set.reader(), Set.copyOf(refs));
        // Two refs can name one message, since the addresses of its copies are refs too.
        Set<Long> seen = new HashSet<>();
        for (long ref : new TreeSet<>(refs)) {
            MessageTrace trace = resolver.traceOf(ref);
            if (seen.add(trace.ref())) {
                visitor.accept(trace);
            }
            set.reportProgress();
        }
    }
}
