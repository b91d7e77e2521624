package dev.waypost.engine.salvage;

import dev.waypost.engine.State;
import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.fact.FactKind;
import dev.waypost.engine.list.IndexAppends;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.queue.Agenda;
import dev.waypost.engine.shelf.Shelf;
import dev.waypost.engine.staging.Staging;
import dev.waypost.engine.timer.Timer;
import dev.waypost.store.OfflineStore;
import dev.waypost.store.Store;
import dev.waypost.store.check.DamagedFolder;
import dev.waypost.store.check.DamagedJournal;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.index.Entry;
import dev.waypost.store.segment.Extent;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Recovers the state of a folder that may be damaged. Then call {@link #survey} or {@link #writeTo}, once. */
public final class Salvage implements AutoCloseable {
    private final DamagedJournal journal;
    private final RandomGenerator random;
    private final long nowMillis;
    private final Store scratch;
    private final State state;
    private final Remains remains;
    private final Strays strays = new Strays();
    private final Set<String> caveats = new LinkedHashSet<>();
    private final Substitutes substitutes;

    /**
     * Replays the folder.
     *
     * @param scratchDisk an empty disk, for the indexes that replay builds
     */
    public Salvage(DamagedFolder folder, Disk scratchDisk, RandomGenerator random, long nowMillis) {
        this.journal = folder.journal();
        this.random = random;
        this.nowMillis = nowMillis;
        scratch = OfflineStore.create(scratchDisk, journal.end() + 1, random, nowMillis);
        state = new State(scratch, new Agenda());
        substitutes = new Substitutes(state, caveats);
        long gap = journal.unbrokenEnd(folder.checkpointAddress());
        folder.restoreCheckpoint(this::replay, scratch.pages(), IndexAppends::new);
        journal.replay(folder.checkpointAddress(), gap, this::replay);
        remains = new Remains(state);
        if (gap < journal.end()) {
            replayAfter(gap);
        }
        substitutes.ensureAdministrator(random);
    }

    /** Reads every live message, and reports what is intact and what is lost. */
    public Report survey() {
        return visitAll(null);
    }

    /** Checks the folder, and writes its intact messages to an empty disk. */
    public Report writeTo(Disk target) {
        try (Store store = OfflineStore.create(target, scratch.journal().endAddress() + 1, random, nowMillis)) {
            Rebuild rebuild = new Rebuild(store, state, nowMillis);
            Report report = visitAll(rebuild);
            rebuild.finish();
            return report;
        }
    }

    @Override
    public void close() {
        scratch.close();
    }

    private Report visitAll(@Nullable Rebuild rebuild) {
        return new Survey(state, remains, journal, caveats, rebuild)
                .run(Rebuild.delaysOf(state, scratch, new Schedule()));
    }

    private void replay(int kind, Decoder fact) {
        if (kind == FactKind.STAGED.code()) {
            strays.stage(Staging.Staged.read(fact));
        } else if (kind == FactKind.UNSTAGED.code()) {
            strays.release(Staging.Released.read(fact));
        } else {
            state.replay(kind, fact);
            scratch.pages().trim();
        }
    }

    private void replayAfter(long gap) {
        caveats.add("Part of the journal's record is lost. Whatever was declared, granted or deleted there is undone,"
                + " and messages that were acknowledged there are delivered again.");
        strays.loosenStaged();
        journal.forEachLooseBlob(gap, strays::add);
        journal.replay(gap, journal.end(), new Aftermath(state, remains, strays, substitutes));
        for (long id : remains.queueIds()) {
            if (state.queues.find(id) == null
                    && remains.lanesOf(id).values().stream().anyMatch(LaneRemains::hasMessagesOutOfLine)) {
                substitutes.declareQueue(id);
            }
        }
        shelterStrays();
    }

    private void shelterStrays() {
        for (Timer timer : remains.lateDelays()) {
            Parcel parcel = Parcel.read(journal, timer.entry());
            if (parcel != null && state.topology.findHost(parcel.hold().hostId()) == null) {
                remains.endDelay(timer.entry().address());
                strays.add(timer.entry().extent());
            }
        }
        state.preparations.all().stream()
                .filter(open -> state.topology.findHost(open.id().hostId()) == null)
                .forEach(open -> open.messages()
                        .forEach(message -> strays.add(message.entry().extent())));
        for (Extent blob : strays.all()) {
            byte[] content = journal.read(blob);
            Message message = content == null ? null : Strays.asMessage(content);
            if (message != null) {
                remains.lane(substitutes.strayQueue().id(), 0)
                        .append(Shelf.entryOf(message, blob).entering(nowMillis, Entry.NEVER));
            }
        }
    }
}
