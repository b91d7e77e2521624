package dev.waypost.history.trace;

import dev.waypost.engine.api.access.AccessRight;
import dev.waypost.engine.api.access.Permission;
import dev.waypost.engine.api.fact.HistoryNote;
import dev.waypost.engine.api.fact.MessageFacts;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.engine.api.view.QueueSummary;
import dev.waypost.history.index.LruCache;
import dev.waypost.history.index.TimedFact;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Resolves queue ids, of deleted queues too, to their privacy and, if the user may read them, to their names. */
final class VisibleQueues {
    private static final int CACHED_QUEUES = 100_000;
    private static final int LOADED_AT_ONCE = 256;

    private final BrokerAccess broker;
    private final Permission permission;
    private final FactFinder factFinder;
    private final Map<Long, QueueInfo> byId = new LruCache<>(CACHED_QUEUES);

    VisibleQueues(BrokerAccess broker, Permission permission, FactFinder factFinder) {
        this.broker = broker;
        this.permission = permission;
        this.factFinder = factFinder;
    }

    /** Null unless the queue is of the user's host, and the user may read it. */
    @Nullable
    String nameOf(long queueId) {
        return infoOf(queueId).name();
    }

    /** The queue's strictest privacy since a position in any shard's journal, each of which has the notes. */
    QueuePrivacy privacySince(long queueId, long position) {
        QueuePrivacy present = infoOf(queueId).privacy();
        return Stream.concat(
                        Stream.ofNullable(present),
                        factFinder.privacyNotesOf(queueId).stream()
                                .filter(timed -> timed.follows(position))
                                .map(timed -> (HistoryNote.PrivacyEnded) timed.fact())
                                .map(ended -> new QueuePrivacy(ended.level(), ended.exclusive())))
                .reduce(QueuePrivacy::orStricter)
                .orElse(QueuePrivacy.UNKNOWN);
    }

    /** Any shard, if the queue has been deleted. */
    int shardOf(long queueId) {
        return infoOf(queueId).shard();
    }

    private QueueInfo infoOf(long queueId) {
        if (!byId.containsKey(queueId)) {
            loadFrom(queueId);
        }
        return byId.computeIfAbsent(queueId, this::deleted);
    }

    /** Loads the queues with the following ids too, since the targets of a fan-out tend to have adjacent ids. */
    private void loadFrom(long queueId) {
        for (QueueSummary live : broker.callMetadata(admin -> admin.messages().queuesFrom(queueId, LOADED_AT_ONCE))) {
            String name = readableName(live.host(), live.name());
            byId.put(live.id(), new QueueInfo(name, new QueuePrivacy(live.history(), live.exclusive()), live.shard()));
        }
    }

    private QueueInfo deleted(long queueId) {
        for (TimedFact timed : factFinder.purgesAndDeletionOf(queueId)) {
            if (timed.fact() instanceof MessageFacts.QueueDeleted deleted
                    && !factFinder.wasHostDeletedAfter(timed.position(), permission.host())) {
                return new QueueInfo(readableName(deleted.host(), deleted.name()), null, Shards.METADATA);
            }
        }
        return new QueueInfo(null, null, Shards.METADATA);
    }

    private @Nullable String readableName(String host, String queue) {
        return host.equals(permission.host()) && permission.allows(AccessRight.READ, queue) ? queue : null;
    }

    /** The privacy is null for a deleted queue. */
    private record QueueInfo(
            @Nullable String name, @Nullable QueuePrivacy privacy, int shard) {}
}
