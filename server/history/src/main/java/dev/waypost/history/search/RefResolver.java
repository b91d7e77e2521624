package dev.waypost.history.search;

import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.engine.api.view.ListedMessage;
import dev.waypost.history.index.TimedFact;
import dev.waypost.history.trace.HistoryReader;
import dev.waypost.history.trace.MessageTrace;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Finds messages by their refs. Messages older than history are all looked up in one walk of the queues. */
public final class RefResolver {
    private final HistoryReader reader;
    private final Map<Long, List<ListedMessage>> locations = new HashMap<>();

    public RefResolver(HistoryReader reader, Set<Long> refs) {
        this.reader = reader;
        for (int shard = 0; shard < reader.shardCount(); shard++) {
            findOld(shard, refs);
        }
    }

    private void findOld(int shard, Set<Long> refs) {
        if (refs.stream().anyMatch(reader.snapshot(shard).olderRanges(List.of())::contains)) {
            reader.listMessages(shard, null, EnumSet.allOf(ListedMessage.Status.class))
                    .forEach(listed -> {
                        if (refs.contains(listed.entry().address())) {
                            locations
                                    .computeIfAbsent(listed.entry().address(), unused -> new ArrayList<>())
                                    .add(listed);
                        }
                        return reader.broker().isRunning();
                    });
        }
    }

    public static MessageTrace traceOf(HistoryReader reader, long ref) {
        return new RefResolver(reader, Set.of(ref)).traceOf(ref);
    }

    /** Refuses a ref that names no message, or none that the user may see. */
    public MessageTrace traceOf(long ref) {
        List<ListedMessage> found = locations.getOrDefault(ref, List.of());
        return Stream.concat(
                        found.stream().map(listed -> listed.entry().extent()),
                        reader.factFinder().about(ref).stream()
                                .map(TimedFact::blob)
                                .filter(Objects::nonNull))
                .distinct()
                .map(reader.messages()::read)
                .filter(Objects::nonNull)
                .findFirst()
                .map(stored -> reader.traceOf(stored, found))
                .orElseThrow(() -> ReplyCode.NOT_FOUND.because(
                        "no message with ref %d in vhost '%s'".formatted(ref, reader.host())));
    }
}
