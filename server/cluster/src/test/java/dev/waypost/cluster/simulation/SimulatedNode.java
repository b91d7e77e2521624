package dev.waypost.cluster.simulation;

import static dev.waypost.engine.simulation.Invariant.THE_JOURNAL_REACHES_THE_SNAPSHOT_MARK;

import dev.waypost.cluster.log.SnapshotMark;
import dev.waypost.store.simulated.Outage;
import dev.waypost.store.simulated.SimulatedDisk;
import dev.waypost.store.simulated.SimulatedDisk.Access;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * One machine, which restarts after a failure. It stands in for {@code MemberLifecycle}, {@code Leadership} and
 * {@code RaftLogCompaction}.
 */
final class SimulatedNode {
    private final ClusterRunContext context;
    private final RaftModel raft;

    /** What the present broker has been through as a follower. */
    private final Set<String> followerEvents = new TreeSet<>();

    private BiConsumer<Access, String> observer = (access, file) -> {};
    private SimulatedNodeFolder folder;
    private SimulatedStateMachine stateMachine;
    private SimulatedBroker broker;
    private NodeListener listener = NodeListener.NONE;
    private RaftTermModel term;
    private long markedIndex;
    private long checkedAddress;
    private boolean isApplying;
    private boolean isCutOff;
    private boolean isInspected;

    SimulatedNode(ClusterRunContext context, RaftModel raft) {
        this.context = context;
        this.raft = raft;
        replaceFolder(
                new SimulatedNodeFolder(new SimulatedDisk(context.random.nextLong()), SimulatedNodeFolder.FIRST_MARK));
        followerEvents.clear();
        open();
    }

    SimulatedNodeFolder folder() {
        return folder;
    }

    /** Null after a broker has been closed, until the next is open. */
    SimulatedBroker broker() {
        return broker;
    }

    /** Null unless the node leads or is trying to. */
    RaftTermModel term() {
        return term;
    }

    SnapshotMark applied() {
        return stateMachine.applied();
    }

    void observe(BiConsumer<Access, String> newObserver) {
        observer = newObserver;
    }

    NodeListener listener() {
        return listener;
    }

    void setListener(NodeListener newListener) {
        listener = newListener;
    }

    /** While it is cut off it hears of no commit, but goes on with its checkpoints. */
    void setCutOff(boolean cutOff) {
        isCutOff = cutOff;
    }

    /** Returns false if it has nothing to do. */
    boolean step() {
        return !listener.isFrozen() && runOrFail(() -> (context.oneIn(3) && maintain()) || work() || maintain());
    }

    /** Runs work that uses the disk. If that fails, so does the node. */
    boolean runOrFail(BooleanSupplier work) {
        try {
            return work.getAsBoolean();
        } catch (Outage outage) {
            context.count(term == null ? "follower failed at its disk" : "leader failed at its disk");
            fail(!context.oneIn(3));
            return true;
        }
    }

    /** Reads the disk with none of the node's threads running meanwhile. */
    <T> T inspect(Supplier<T> reading) {
        isInspected = true;
        T result = reading.get();
        isInspected = false;
        return result;
    }

    void seekLeadership() {
        term = raft.beginTerm();
    }

    /** A broker that has led is abandoned, wherever its threads have got to. */
    void stepDown() {
        listener.steppedDown();
        if (broker != null && broker.leads()) {
            context.coverage.countIf(
                    broker.store.checkpointer().isRunning() && term.isAheadOfCommit(), "deposed within a checkpoint");
            closeBroker();
        }
        if (term != null) {
            term.leave();
            term = null;
        }
    }

    /** The power fails, or the process is killed. */
    void fail(boolean cutsPower) {
        listener.failed();
        stepDown();
        closeBroker();
        if (cutsPower) {
            folder.disk.crash();
        } else {
            folder.disk.kill();
        }
        resumeFromMark();
    }

    void replaceFolder(SimulatedNodeFolder copy) {
        closeBroker();
        folder = copy;
        checkedAddress = 0;
        copy.disk.observe(this::onDiskAccess);
        copy.disk.whileBusy(() -> {
            if (broker != null && !isInspected) {
                broker.threads.interleave();
            }
        });
        resumeFromMark();
        followerEvents.add("a copy");
    }

    void checkJournalFrom(long address) {
        checkedAddress = inspect(() -> {
            raft.reference.checkJournal(broker.store, address);
            return broker.store.journal().releasedAddress();
        });
    }

    private void closeBroker() {
        broker = null;
        isApplying = false;
        followerEvents.clear();
    }

    private void resumeFromMark() {
        SnapshotMark mark = folder.mark();
        markedIndex = mark.index();
        stateMachine = new SimulatedStateMachine(raft, mark);
    }

    private boolean maintain() {
        if (broker == null) {
            open();
        } else if (applied().index() - markedIndex >= context.entriesPerMark) {
            saveMark();
        } else if (term != null
                && !broker.leads()
                && term.number() != RaftTermModel.UNOPENED
                && term.number() == stateMachine.epoch()) {
            broker.lead(term);
        } else if (broker.canBePromoted() && listener.succession() != null) {
            promote();
        } else {
            return false;
        }
        return true;
    }

    private boolean work() {
        if (broker == null) {
            return false;
        }
        applySoon();
        boolean worked = broker.threads.step();
        if (broker.store.journal().releasedAddress() != checkedAddress) {
            checkJournalFrom(checkedAddress);
        }
        return worked;
    }

    /** The journal's thread has no other work in a cluster, so it stands for the one on which Raft applies. */
    private void applySoon() {
        if (!isApplying && !isCutOff && stateMachine.hasWorkFor(broker)) {
            isApplying = true;
            broker.store.executors().journal().execute(() -> {
                stateMachine.applyNext(broker);
                isApplying = false;
                applySoon();
            });
        }
    }

    private void open() {
        broker = new SimulatedBroker(context, folder.disk);
        long end = broker.store.journal().releasedAddress();
        THE_JOURNAL_REACHES_THE_SNAPSHOT_MARK.check(
                end >= folder.mark().point().address(), "it ends at " + end, folder.mark());
        context.coverage.countIf(end < checkedAddress, "unsynced journal lost");
        checkJournalFrom(0);
    }

    private void saveMark() {
        SnapshotMark mark = applied();
        broker.store.journal().syncFiles();
        folder.save(mark);
        markedIndex = mark.index();
    }

    private void promote() {
        if (broker.store.journal().endAddress() == raft.reference.endAddress() || !term.isOver()) {
            inspect(() -> {
                raft.reference.checkState(broker.standby, folder.disk);
                return null;
            });
        }
        followerEvents.forEach(event -> context.count("promoted after " + event));
        context.coverage.countIf(broker.store.checkpointer().isRunning(), "promoted within a checkpoint");
        broker.promote(listener.succession(), listener);
    }

    private void onDiskAccess(Access access, String file) {
        if (broker == null || isInspected) {
            return;
        }
        if (broker.isPromoted()) {
            observer.accept(access, file);
        } else if (access == Access.RENAME && file.endsWith(".packed")) {
            followerEvents.add("packing");
        } else if (access == Access.RENAME && file.equals("checkpoint")) {
            followerEvents.add("a checkpoint");
        }
    }
}
