package dev.waypost.salvage;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.DurableState;
import dev.waypost.engine.api.argument.QueueSettings;
import dev.waypost.engine.api.definition.SystemQueues;
import dev.waypost.engine.api.fact.FactKind;
import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.shard.Envelope;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.engine.metadata.Topology;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueFacts;
import dev.waypost.engine.queue.RunnableQueues;
import dev.waypost.engine.queue.TtlRaises;
import dev.waypost.engine.storage.MessageTimer;
import dev.waypost.engine.storage.Outbox;
import dev.waypost.engine.storage.StagingArea;
import dev.waypost.salvage.check.CheckedFolder;
import dev.waypost.salvage.check.CheckedJournal;
import dev.waypost.store.OfflineStore;
import dev.waypost.store.Store;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.index.IndexEntry;
import dev.waypost.store.segment.Extent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The state of one shard whose folder may be damaged, replayed as far as that is possible. */
final class RecoveredShard implements AutoCloseable {
    final CheckedJournal journal;
    final Store scratch;
    final DurableState state;
    final SalvagedIndex index;
    final FallbackDefinitions fallbacks;
    final boolean hasGap;
    /** By queue id: the new messages that were on their way from this shard. */
    final Map<Long, List<SalvagedMessage>> forwards = new HashMap<>();

    private final OrphanBlobs orphans = new OrphanBlobs();

    /**
     * Replays the folder.
     *
     * @param scratchDisk an empty disk, for the indexes that replay builds
     * @param caveats is told of the definitions that are lost
     */
    RecoveredShard(
            CheckedFolder folder, Disk scratchDisk, Set<String> caveats, RandomGenerator random, long nowMillis) {
        journal = folder.journal();
        scratch = OfflineStore.create(scratchDisk, journal.end() + 1, random, nowMillis);
        state = new DurableState(scratch, new RunnableQueues());
        fallbacks = new FallbackDefinitions(state, caveats);
        long gap = journal.contiguousEnd(folder.checkpointAddress());
        folder.restoreCheckpoint(this::replay, scratch.pager());
        journal.replay(folder.checkpointAddress(), gap, this::replay);
        index = new SalvagedIndex(state);
        hasGap = gap < journal.end();
        if (hasGap) {
            orphans.addAllStaged();
            journal.forEachOrphanBlob(gap, orphans::add);
            journal.replay(gap, journal.end(), new PostGapReplay(state, index, orphans, fallbacks));
        }
    }

    /**
     * Gives the first shard, whose record has a gap, the queues that this one has messages of and that one has lost.
     */
    void declareLostQueues(RecoveredShard first) {
        for (long id : index.queueIds()) {
            Queue known = state.queues.find(id);
            boolean hasMessages = known != null
                    ? known.isLocal() && known.isDurable()
                    : index.levelsOf(id).values().stream().anyMatch(SalvagedLevel::hasMessagesInMemory);
            if (hasMessages && first.state.queues.find(id) == null) {
                first.fallbacks.declareQueue(id, known);
            }
        }
    }

    /** Puts the messages that no fact leads to into a queue of the first shard's definitions. */
    void enqueueOrphans(RecoveredShard first, long nowMillis) {
        Topology topology = first.state.topology;
        for (MessageTimer timer : index.delaysAfterGap()) {
            IntactMessage intact = IntactMessage.read(journal, timer.entry());
            if (intact != null && topology.findHost(intact.pendingRoute().hostId()) == null) {
                index.endDelay(timer.entry().address());
                orphans.add(timer.entry().extent());
            }
        }
        state.preparedTransactions.all().stream()
                .filter(open -> topology.findHost(open.id().hostId()) == null)
                .forEach(open -> open.messages()
                        .forEach(message -> orphans.add(message.entry().extent())));
        for (Extent blob : orphans.all()) {
            byte[] content = journal.read(blob);
            Message message = content == null ? null : OrphanBlobs.asMessage(content);
            if (message != null && !Outbox.isNotice(message)) {
                index.level(first.fallbacks.orphanQueue().id(), 0)
                        .append(message.entryAt(blob).withTimes(nowMillis, IndexEntry.NEVER));
            }
        }
    }

    /** Only a queue's own shard records when its TTL was raised. */
    void copyTtlRaisesTo(RecoveredShard first) {
        state.queues
                .fromId(0)
                .filter(queue -> queue.isLocal() && first.state.queues.find(queue.id()) != null)
                .forEach(queue ->
                        new QueueFacts.TtlRaisesSet(queue.id(), queue.ttlRaises()).applyTo(first.state.queues));
    }

    /** Lists the messages that were on their way to another shard under their queues. */
    void enqueueForwards(Map<Integer, RecoveredShard> shards, Set<String> caveats, long nowMillis) {
        DurableState definitions = requireNonNull(shards.get(Shards.METADATA)).state;
        for (long target : List.copyOf(state.outbox.owners())) {
            RecoveredShard receiver = shards.get((int) target);
            long taken = receiver == null ? 0 : receiver.state.shards.receivedSequence(state.shards.own());
            state.outbox.readAll(target, Outbox.ONLY_LIST, entry -> {
                Queue queue = entry.sequence() > taken ? targetOf(entry, definitions) : null;
                if (queue != null && entry.kind().isOfMove()) {
                    takeBack(queue, entry);
                } else if (queue != null) {
                    enqueue(queue, entry, nowMillis);
                } else if (entry.sequence() == 0) {
                    caveats.add("Some messages that were on their way from one shard to another may be lost.");
                }
            });
        }
    }

    @Override
    public void close() {
        scratch.close();
    }

    /** Whether the ready index here is known to have all that has been copied from it for a move. */
    boolean hasIndexOf(Queue queue) {
        Queue known = state.queues.find(queue.id());
        return !hasGap && known != null && known.place().hasIndex();
    }

    /** The shard that the queue's messages here are copies from; null if they may be more than that. */
    @Nullable
    Integer copiesFrom(Queue queue) {
        Queue known = state.queues.find(queue.id());
        return !hasGap && known != null && known.place().isCopy()
                ? requireNonNull(known.place().move()).source()
                : null;
    }

    private void takeBack(Queue queue, Envelope envelope) {
        if (envelope.kind() != Envelope.Kind.COPY || !hasIndexOf(queue)) {
            index.level(queue.id(), envelope.queued().priority())
                    .put(new SalvagedMessage(envelope.queued(), false, envelope.millis(), null));
        }
    }

    private void enqueue(Queue queue, Envelope envelope, long nowMillis) {
        QueueSettings settings = queue.settings();
        long ttlMillis = envelope.kind() == Envelope.Kind.ENQUEUE
                ? Math.min(envelope.millis(), settings.messageTtlMillis())
                : settings.messageTtlMillis();
        IndexEntry entry = envelope.message().withTimes(nowMillis, TtlRaises.expiryOf(nowMillis, ttlMillis));
        int priority = entry.isKeyed()
                ? 0
                : settings.priorities().levelFor(envelope.queued().priority());
        forwards.computeIfAbsent(queue.id(), id -> new ArrayList<>())
                .add(SalvagedMessage.ready(new QueuedMessage(priority, 0, entry)));
    }

    private static @Nullable Queue targetOf(Envelope envelope, DurableState definitions) {
        return switch (envelope.kind()) {
            case UNROUTABLE -> {
                VirtualHost host = definitions.topology.findHost(envelope.targetId());
                yield host == null
                        ? null
                        : definitions.queues.findOrDeclareSystemQueue(host.name(), SystemQueues.UNROUTABLE, true);
            }
            case REPLY, NOTICE -> null;
            default -> definitions.queues.find(envelope.targetId());
        };
    }

    private void replay(int kind, Decoder fact) {
        if (kind == FactKind.STAGED.code()) {
            orphans.stage(StagingArea.Staged.read(fact));
        } else if (kind == FactKind.UNSTAGED.code()) {
            orphans.release(StagingArea.Unstaged.read(fact));
        } else {
            state.replay(kind, fact);
            scratch.pager().evictToBudget();
        }
    }
}
