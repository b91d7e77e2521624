package dev.waypost.salvage;

import dev.waypost.engine.DurableState;
import dev.waypost.engine.api.EngineLimits;
import dev.waypost.engine.api.fact.FactKind;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.queue.RunnableQueues;
import dev.waypost.engine.storage.MessageTimer;
import dev.waypost.engine.storage.StagingArea;
import dev.waypost.salvage.check.CheckedFolder;
import dev.waypost.salvage.check.CheckedJournal;
import dev.waypost.store.OfflineStore;
import dev.waypost.store.Store;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.index.IndexEntry;
import dev.waypost.store.segment.Extent;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Recovers the state of a folder that may be damaged. Then call {@link #check} or {@link #writeTo}, once. */
public final class Salvage implements AutoCloseable {
    private final CheckedJournal journal;
    private final RandomGenerator random;
    private final long nowMillis;
    private final Store scratch;
    private final DurableState state;
    private final SalvagedIndex index;
    private final OrphanBlobs orphans = new OrphanBlobs();
    private final Set<String> caveats = new LinkedHashSet<>();
    private final FallbackDefinitions fallbacks;

    /**
     * Replays the folder.
     *
     * @param scratchDisk an empty disk, for the indexes that replay builds
     */
    public Salvage(CheckedFolder folder, Disk scratchDisk, RandomGenerator random, long nowMillis) {
        this.journal = folder.journal();
        this.random = random;
        this.nowMillis = nowMillis;
        scratch = OfflineStore.create(scratchDisk, journal.end() + 1, random, nowMillis);
        state = new DurableState(scratch, new RunnableQueues());
        fallbacks = new FallbackDefinitions(state, caveats);
        long gap = journal.contiguousEnd(folder.checkpointAddress());
        folder.restoreCheckpoint(this::replay, scratch.pager());
        journal.replay(folder.checkpointAddress(), gap, this::replay);
        index = new SalvagedIndex(state);
        if (gap < journal.end()) {
            replayAfter(gap);
        }
        fallbacks.ensureAdministrator(random);
    }

    /** Reads every live message, and reports what is intact and what is lost. */
    public SalvageReport check() {
        return visitAll(null);
    }

    /** Checks the folder, and writes its intact messages to an empty disk. */
    public SalvageReport writeTo(Disk target) {
        try (Store store = OfflineStore.create(target, scratch.journal().endAddress() + 1, random, nowMillis)) {
            SalvagedFolderWriter writer = new SalvagedFolderWriter(store, state, random, nowMillis);
            SalvageReport report = visitAll(writer);
            writer.finish();
            return report;
        }
    }

    @Override
    public void close() {
        scratch.close();
    }

    private SalvageReport visitAll(@Nullable SalvagedFolderWriter writer) {
        return new SalvageScan(state, index, journal, caveats, writer)
                .run(SalvagedFolderWriter.delaysOf(state, state.newContext(EngineLimits.DEFAULT, random, () -> 0)));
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

    private void replayAfter(long gap) {
        caveats.add("Part of the journal's record is lost. Whatever was declared, granted or deleted there is undone,"
                + " and messages that were acknowledged there are delivered again.");
        orphans.addAllStaged();
        journal.forEachOrphanBlob(gap, orphans::add);
        journal.replay(gap, journal.end(), new PostGapReplay(state, index, orphans, fallbacks));
        for (long id : index.queueIds()) {
            if (state.queues.find(id) == null
                    && index.levelsOf(id).values().stream().anyMatch(SalvagedLevel::hasMessagesInMemory)) {
                fallbacks.declareQueue(id);
            }
        }
        enqueueOrphans();
    }

    private void enqueueOrphans() {
        for (MessageTimer timer : index.delaysAfterGap()) {
            IntactMessage intact = IntactMessage.read(journal, timer.entry());
            if (intact != null && state.topology.findHost(intact.pendingRoute().hostId()) == null) {
                index.endDelay(timer.entry().address());
                orphans.add(timer.entry().extent());
            }
        }
        state.preparedTransactions.all().stream()
                .filter(open -> state.topology.findHost(open.id().hostId()) == null)
                .forEach(open -> open.messages()
                        .forEach(message -> orphans.add(message.entry().extent())));
        for (Extent blob : orphans.all()) {
            byte[] content = journal.read(blob);
            Message message = content == null ? null : OrphanBlobs.asMessage(content);
            if (message != null) {
                index.level(fallbacks.orphanQueue().id(), 0)
                        .append(message.entryAt(blob).withTimes(nowMillis, IndexEntry.NEVER));
            }
        }
    }
}
