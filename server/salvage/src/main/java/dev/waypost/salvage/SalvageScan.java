package dev.waypost.salvage;

import dev.waypost.engine.DurableState;
import dev.waypost.engine.api.admin.PendingDelay;
import dev.waypost.engine.api.message.Message;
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
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One pass over every live message: it reads and counts each, and writes it to the new folder if there is one. */
final class SalvageScan {
    private final DurableState state;
    private final SalvagedIndex index;
    private final CheckedJournal journal;
    private final Set<String> caveats;
    private final @Nullable SalvagedFolderWriter writer;
    private final List<LostMessages> runs = new ArrayList<>();
    private long queued;
    private long delayed;
    private long prepared;

    SalvageScan(
            DurableState state,
            SalvagedIndex index,
            CheckedJournal journal,
            Set<String> caveats,
            @Nullable SalvagedFolderWriter writer) {
        this.state = state;
        this.index = index;
        this.journal = journal;
        this.caveats = caveats;
        this.writer = writer;
    }

    /** The delayed messages must be those of the damaged state, since they know what has been cancelled. */
    SalvageReport run(DelayedMessages delays) {
        List<Queue> queues = state.queues.fromId(0).filter(Queue::isDurable).toList();
        for (Queue queue : queues) {
            visitMessages(queue);
            copyIds(
                    state.seenIds,
                    queue.id(),
                    "Queue '" + queue.name() + "' has forgotten some ids, and may take a repeat of those.",
                    to -> to.seenIds);
        }
        LossCollector losses = new LossCollector(null, runs);
        index.drainDelayed(timer -> visit(timer, delays, losses));
        losses.end();
        state.preparedTransactions.all().forEach(open -> visit(open, losses));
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
        return new SalvageReport(
                state.users.all().size(), queues.size(), queued, delayed, prepared, runs, List.copyOf(caveats));
    }

    private void visitMessages(Queue queue) {
        LossCollector losses = new LossCollector(queue, runs);
        for (SalvagedLevel level : index.levelsOf(queue.id()).values()) {
            losses.lostSomewhere(level.unlistedCount(), LostMessages.Cause.INDEX);
            losses.lostSomewhere(level.unseenCount(), LostMessages.Cause.FACTS);
            level.drain(key -> state.keyLocks.holder(queue.id(), key), salvaged -> visit(queue, salvaged, losses));
        }
        losses.end();
    }

    private void visit(Queue queue, SalvagedMessage salvaged, LossCollector losses) {
        IntactMessage intact = IntactMessage.read(journal, salvaged.entry());
        if (intact == null) {
            losses.lost(salvaged.entry(), salvaged.entry().enteredAtMillis());
            return;
        }
        losses.intact(intact.message());
        queued++;
        if (writer != null) {
            writer.enqueue(queue.id(), salvaged, intact);
        }
    }

    private void visit(MessageTimer timer, DelayedMessages delays, LossCollector losses) {
        IntactMessage intact = IntactMessage.read(journal, timer.entry());
        if (intact == null) {
            losses.lost(timer.entry(), timer.dueAtMillis());
            return;
        }
        Message message = intact.message();
        PendingDelay delay = new PendingDelay(
                message, timer.entry(), timer.dueAtMillis(), timer.queued().offset());
        if (state.topology.findHost(intact.pendingRoute().hostId()) == null || delays.isCancelledOrReleased(delay)) {
            return;
        }
        losses.intact(message);
        delayed++;
        if (writer != null) {
            writer.delay(intact, timer.dueAtMillis());
        }
    }

    private void visit(PreparedTransaction open, LossCollector losses) {
        if (state.topology.findHost(open.id().hostId()) == null) {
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
