package dev.waypost.engine.salvage;

import dev.waypost.engine.State;
import dev.waypost.engine.delay.Delays;
import dev.waypost.engine.id.HostIds;
import dev.waypost.engine.id.Remembered;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.timer.Timer;
import dev.waypost.engine.twophase.Preparation;
import dev.waypost.engine.twophase.PreparedMessage;
import dev.waypost.store.check.DamagedJournal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One pass over every live message: it reads and counts each, and writes it to the new folder if there is one. */
final class Survey {
    private final State state;
    private final Remains remains;
    private final DamagedJournal journal;
    private final Set<String> caveats;
    private final @Nullable Rebuild rebuild;
    private final List<Loss> runs = new ArrayList<>();
    private long queued;
    private long delayed;
    private long prepared;

    Survey(State state, Remains remains, DamagedJournal journal, Set<String> caveats, @Nullable Rebuild rebuild) {
        this.state = state;
        this.remains = remains;
        this.journal = journal;
        this.caveats = caveats;
        this.rebuild = rebuild;
    }

    /** The delayed messages must be those of the damaged state, since they know what has been cancelled. */
    Report run(Delays delays) {
        List<Queue> queues = state.queues.from(0).filter(Queue::isDurable).toList();
        for (Queue queue : queues) {
            visitMessages(queue);
            visitIds(queue);
        }
        Losses losses = new Losses(null, runs);
        remains.drainDelayed(timer -> visit(timer, delays, losses));
        losses.end();
        state.preparations.all().forEach(open -> visit(open, losses));
        losses.end();
        visitDecisions();
        state.cancelledIds
                .keys(HostIds.OWNER)
                .forEach(list -> state.cancelledIds.readAll(HostIds.OWNER, list, id -> {
                    if (isLost(id)) {
                        caveats.add(
                                "Some cancellations are lost, so delayed messages that were cancelled may be delivered.");
                    }
                }));
        return new Report(
                state.users.all().size(), queues.size(), queued, delayed, prepared, runs, List.copyOf(caveats));
    }

    private void visitMessages(Queue queue) {
        Losses losses = new Losses(queue, runs);
        for (LaneRemains lane : remains.lanesOf(queue.id()).values()) {
            losses.lostSomewhere(lane.unlistedCount(), Loss.Cause.INDEX);
            losses.lostSomewhere(lane.unseenCount(), Loss.Cause.FACTS);
            lane.drain(key -> state.keyHolds.holder(queue.id(), key), kept -> visit(queue, kept, losses));
        }
        losses.end();
    }

    private void visit(Queue queue, Kept kept, Losses losses) {
        Parcel parcel = Parcel.read(journal, kept.entry());
        if (parcel == null) {
            losses.lost(kept.entry(), kept.entry().enteredAtMillis());
            return;
        }
        losses.intact(parcel.message());
        queued++;
        if (rebuild != null) {
            rebuild.enqueue(queue.id(), kept, parcel);
        }
    }

    private void visit(Timer timer, Delays delays, Losses losses) {
        Parcel parcel = Parcel.read(journal, timer.entry());
        if (parcel == null) {
            losses.lost(timer.entry(), timer.dueAtMillis());
            return;
        }
        Message message = parcel.message();

        if (state.topology.findHost(parcel.hold().hostId()) == null
                || delays.isWithdrawn(new Delays.Pending(
                        message,
                        timer.entry(),
                        timer.dueAtMillis(),
                        timer.place().offset()))) {
            return;
        }
        losses.intact(message);
        delayed++;
        if (rebuild != null) {
            rebuild.delay(parcel, timer.dueAtMillis());
        }
    }

    private void visit(Preparation open, Losses losses) {
        if (state.topology.findHost(open.id().hostId()) == null) {
            return;
        }
        for (PreparedMessage message : open.messages()) {
            Parcel parcel = Parcel.read(journal, message.entry());
            if (parcel == null) {
                losses.lost(message.entry(), message.entry().enteredAtMillis());
                continue;
            }
            losses.intact(parcel.message());
            prepared++;
            if (rebuild != null) {
                rebuild.prepare(open, message, parcel);
            }
        }
        if (rebuild != null) {
            rebuild.relinkCopies(open);
        }
    }

    private void visitDecisions() {
        state.decisions
                .keys(HostIds.OWNER)
                .forEach(hostId -> state.decisions.readAll(HostIds.OWNER, hostId, decision -> {
                    if (isLost(decision)) {
                        caveats.add("Some two-phase decisions are forgotten, so their opposite will not be refused.");
                    } else if (rebuild != null) {
                        rebuild.rememberDecision(hostId, decision);
                    }
                }));
    }

    private void visitIds(Queue queue) {
        state.seenIds
                .keys(queue.id())
                .forEach(list -> state.seenIds.readAll(queue.id(), list, id -> {
                    if (isLost(id)) {
                        caveats.add(
                                "Queue '" + queue.name() + "' has forgotten some ids, and may take a repeat of those.");
                    } else if (rebuild != null) {
                        rebuild.rememberId(queue.id(), list, id);
                    }
                }));
    }

    private static boolean isLost(Remembered id) {
        return id.untilMillis() == 0;
    }
}
