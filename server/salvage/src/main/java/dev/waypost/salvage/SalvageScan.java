package dev.waypost.salvage;

import dev.waypost.engine.DurableState;
import dev.waypost.engine.api.EngineLimits;
import dev.waypost.engine.api.admin.PendingDelay;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.shard.MovedOffsets;
import dev.waypost.engine.api.shard.QueueMove;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.engine.feature.delay.DelayedMessages;
import dev.waypost.engine.feature.twophase.PreparedMessage;
import dev.waypost.engine.feature.twophase.PreparedTransaction;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.storage.ExpiringId;
import dev.waypost.engine.storage.ExpiringIdSet;
import dev.waypost.engine.storage.MessageTimer;
import dev.waypost.engine.storage.PagedLists;
import dev.waypost.salvage.check.CheckedJournal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One pass over every live message: it reads and counts each, and writes it to the new folder if there is one. */
final class SalvageScan {
    private final SortedMap<Integer, RecoveredShard> shards;
    private final DurableState definitions;
    private final Set<String> caveats;
    private final @Nullable SalvagedFolderWriter writer;
    private final List<LostMessages> runs = new ArrayList<>();
    private long queued;
    private long delayed;
    private long prepared;

    SalvageScan(SortedMap<Integer, RecoveredShard> shards, Set<String> caveats, @Nullable SalvagedFolderWriter writer) {
        this.shards = shards;
        this.definitions = Objects.requireNonNull(shards.get(Shards.METADATA)).state;
        this.caveats = caveats;
        this.writer = writer;
    }

    SalvageReport run(RandomGenerator random) {
        List<Queue> queues =
                definitions.queues.fromId(0).filter(Queue::isDurable).toList();
        queues.forEach(this::visit);
        shards.values().forEach(shard -> visitWaiting(shard, random));
        return new SalvageReport(
                definitions.users.all().size(), queues.size(), queued, delayed, prepared, runs, List.copyOf(caveats));
    }

    /** Oldest first: what the source of its move still has, what its own shard has, and what is on its way there. */
    private void visit(Queue queue) {
        QueueMove move = queue.place().move();
        RecoveredShard source = move == null ? null : shards.get(move.source());
        RecoveredShard own = source != null && source.hasIndexOf(queue) ? source : shards.get(queue.shard());
        Stream.concat(Stream.of(source, own), shards.values().stream())
                .filter(Objects::nonNull)
                .distinct()
                .filter(shard -> shard.index.has(queue.id()))
                .forEach(shard -> visitMessages(shard, queue));
        for (RecoveredShard shard : shards.values()) {
            LossCollector losses = new LossCollector(queue, runs);
            shard.forwards
                    .getOrDefault(queue.id(), List.of())
                    .forEach(salvaged -> visit(shard, queue, salvaged, losses));
            losses.end();
        }
        if (own != null) {
            copyIds(
                    own.state.seenIds,
                    queue.id(),
                    "Queue '" + queue.name() + "' has forgotten some ids, and may take a repeat of those.",
                    to -> to.seenIds);
        }
        if (writer != null && move != null && move.phase() == QueueMove.Phase.SWITCHING) {
            caveats.add(
                    "Queue '%s' was just changing its shard, so some of its messages may be repeated or out of order."
                            .formatted(queue.name()));
        }
    }

    /** Visits the delayed and the prepared messages. */
    private void visitWaiting(RecoveredShard shard, RandomGenerator random) {
        DurableState state = shard.state;
        // Those of the damaged state, since they know what has been cancelled.
        DelayedMessages delays =
                SalvagedFolderWriter.delaysOf(state, state.newContext(EngineLimits.DEFAULT, random, () -> 0));
        LossCollector losses = new LossCollector(null, runs);
        shard.index.drainDelayed(timer -> visit(shard.journal, timer, delays, losses));
        losses.end();
        state.preparedTransactions.all().forEach(open -> visit(shard.journal, open, losses));
        losses.end();
        copyIds(
                state.decisions,
                ExpiringIdSet.OWNER,
                "Some two-phase decisions are forgotten, so their opposite will not be refused.",
                to -> to.decisions);
        // Cancellations are only checked: the messages that they cancel have been left out.
        copyIds(
                state.cancelledIds,
                ExpiringIdSet.OWNER,
                "Some cancellations are lost, so delayed messages that were cancelled may be delivered.",
                null);
    }

    private void visitMessages(RecoveredShard shard, Queue queue) {
        LossCollector losses = new LossCollector(queue, runs);
        boolean skipsCopies = Optional.ofNullable(shard.copiesFrom(queue))
                .map(source -> shards.get(source))
                .filter(source -> source.hasIndexOf(queue))
                .isPresent();
        for (SalvagedLevel level : shard.index.levelsOf(queue.id()).values()) {
            losses.lostSomewhere(level.unlistedCount(), LostMessages.Cause.INDEX);
            losses.lostSomewhere(level.unseenCount(), LostMessages.Cause.FACTS);
            level.drain(key -> shard.state.keyLocks.holder(queue.id(), key), salvaged -> {
                if (!skipsCopies || !MovedOffsets.isOfIndex(salvaged.queued().offset())) {
                    visit(shard, queue, salvaged, losses);
                }
            });
        }
        losses.end();
    }

    private void visit(RecoveredShard shard, Queue queue, SalvagedMessage salvaged, LossCollector losses) {
        IntactMessage intact = IntactMessage.read(shard.journal, salvaged.entry());
        if (intact == null) {
            losses.lost(salvaged.entry(), salvaged.entry().enteredAtMillis());
            return;
        }
        losses.intact(intact.message());
        queued++;
        if (writer != null) {
            writer.enqueue(queue.id(), salvaged, intact, shard.state.keyLocks);
        }
    }

    private void visit(CheckedJournal journal, MessageTimer timer, DelayedMessages delays, LossCollector losses) {
        IntactMessage intact = IntactMessage.read(journal, timer.entry());
        if (intact == null) {
            losses.lost(timer.entry(), timer.dueAtMillis());
            return;
        }
        Message message = intact.message();
        PendingDelay delay = new PendingDelay(
                message, timer.entry(), timer.dueAtMillis(), timer.queued().offset());
        if (definitions.topology.findHost(intact.pendingRoute().hostId()) == null
                || delays.isCancelledOrReleased(delay)) {
            return;
        }
        losses.intact(message);
        delayed++;
        if (writer != null) {
            writer.delay(intact, timer.dueAtMillis());
        }
    }

    private void visit(CheckedJournal journal, PreparedTransaction open, LossCollector losses) {
        if (definitions.topology.findHost(open.id().hostId()) == null) {
            return;
        }
        for (PreparedMessage message : open.messages()) {
            IntactMessage intact = IntactMessage.read(journal, message.entry());
            if (intact == null) {
                losses.lost(message.entry(), message.entry().enteredAtMillis());
                continue;
            }
            losses.intact(intact.message());
            prepared++;
            if (writer != null) {
                writer.prepare(open, message, intact);
            }
        }
        if (writer != null) {
            writer.relinkCopies(open);
        }
    }

    /** A list element that could not be rebuilt reads as zeros. */
    private void copyIds(
            PagedLists<ExpiringId> lists,
            long owner,
            String caveatIfLost,
            @Nullable Function<DurableState, PagedLists<ExpiringId>> target) {
        for (long key : lists.keys(owner)) {
            lists.readAll(owner, key, id -> {
                if (id.expiresAtMillis() == 0) {
                    caveats.add(caveatIfLost);
                } else if (writer != null && target != null) {
                    writer.appendId(target, owner, key, id);
                }
            });
        }
    }
}
