package dev.waypost.history.story;

import dev.waypost.engine.access.Permission;
import dev.waypost.engine.access.Right;
import dev.waypost.engine.chronicle.Note;
import dev.waypost.engine.queue.QueueFacts;
import dev.waypost.engine.refusal.Resource;
import dev.waypost.history.index.Recent;
import dev.waypost.history.index.Trace;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Resolves queue ids, of deleted queues too, to their privacy and, if the user may read them, to their names. */
final class KnownQueues {
    private static final int CACHED_QUEUES = 100_000;
    private static final int LEARNT_AT_ONCE = 256;

    private final Desk desk;
    private final Permission permission;
    private final Evidence evidence;
    private final Map<Long, Known> byId = new Recent<>(CACHED_QUEUES);

    KnownQueues(Desk desk, Permission permission, Evidence evidence) {
        this.desk = desk;
        this.permission = permission;
        this.evidence = evidence;
    }

    /** Null unless the queue is of the user's host, and the user may read it. */
    @Nullable
    String nameOf(long queueId) {
        return known(queueId).name();
    }

    /** The queue's strictest privacy since a position in the journal. */
    Privacy privacySince(long queueId, long position) {
        Privacy present = known(queueId).privacy();
        return Stream.concat(
                        Stream.ofNullable(present),
                        evidence.privacyNotesOf(queueId).stream()
                                .filter(trace -> trace.position() > position)
                                .map(trace -> (Note.PrivacyEnded) trace.fact())
                                .map(ended -> new Privacy(ended.level(), ended.exclusive())))
                .reduce(Privacy::orStricter)
                .orElse(Privacy.UNKNOWN);
    }

    private Known known(long queueId) {
        if (!byId.containsKey(queueId)) {
            learnFrom(queueId);
        }
        return byId.computeIfAbsent(queueId, this::deleted);
    }

    /** Loads the queues with the following ids too, since the targets of a fan-out tend to have adjacent ids. */
    private void learnFrom(long queueId) {
        record Live(long id, Resource resource, Privacy privacy) {}
        desk.ask(office -> office.queues()
                        .from(queueId)
                        .limit(LEARNT_AT_ONCE)
                        .map(queue -> new Live(
                                queue.id(),
                                queue.resource(),
                                new Privacy(
                                        queue.settings().history(),
                                        queue.declaration().exclusive())))
                        .toList())
                .forEach(live -> byId.put(live.id(), new Known(readableName(live.resource()), live.privacy())));
    }

    private Known deleted(long queueId) {
        for (Trace trace : evidence.emptyingsOf(queueId)) {
            if (trace.fact() instanceof QueueFacts.Deleted deleted
                    && !evidence.wasHostDeletedAfter(trace.position(), permission.host())) {
                return new Known(readableName(Resource.queue(deleted.name(), deleted.host())), null);
            }
        }
        return new Known(null, null);
    }

    private @Nullable String readableName(Resource queue) {
        return queue.virtualHost().equals(permission.host()) && permission.allows(Right.READ, queue.name())
                ? queue.name()
                : null;
    }

    /** The privacy is null for a deleted queue. */
    private record Known(@Nullable String name, @Nullable Privacy privacy) {}
}
