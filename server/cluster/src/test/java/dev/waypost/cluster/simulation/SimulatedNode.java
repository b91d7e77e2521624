package dev.waypost.cluster.simulation;

import dev.waypost.cluster.folder.RaftFiles;
import dev.waypost.cluster.log.JournalLog;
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
    private SimulatedDisk disk;
    private SimulatedRaftServer server;
    private SimulatedBroker broker;
    private NodeListener listener = NodeListener.NONE;
    private RaftTermModel term;
    private long acknowledgedIndex;
    private long checkedAddress;
    private boolean isApplying;
    private boolean isCutOff;
    private boolean isInspected;

    SimulatedNode(ClusterRunContext context, RaftModel raft) {
        this.context = context;
        this.raft = raft;
        replaceFolder(new SimulatedDisk(context.random.nextLong()), RaftModel.FIRST_MARK);
        followerEvents.clear();
        open();
    }

    SimulatedDisk disk() {
        return disk;
    }

    /** Null after a broker has been closed, until the next is open. */
    SimulatedBroker broker() {
        return broker;
    }

    /** Null unless the node leads or is trying to. */
    RaftTermModel term() {
        return term;
    }

    /** Null after a failure, until the node has restarted. */
    JournalLog log() {
        return server == null ? null : server.log;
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
            term.depose();
            term = null;
        }
    }

    /** The power fails, or the process is killed. */
    void fail(boolean cutsPower) {
        listener.failed();
        stepDown();
        closeBroker();
        if (cutsPower) {
            disk.crash();
        } else {
            disk.kill();
        }
        acknowledgedIndex = server == null ? acknowledgedIndex : server.acknowledgedIndex();
        server = null;
    }

    void replaceFolder(SimulatedDisk copy, SnapshotMark mark) {
        closeBroker();
        new RaftFiles(copy).restartAfter(mark);
        disk = copy;
        server = null;
        acknowledgedIndex = 0;
        checkedAddress = 0;
        copy.observe(this::onDiskAccess);
        copy.whileBusy(() -> {
            if (broker != null && !isInspected) {
                broker.threads.interleave();
            }
        });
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

    private boolean maintain() {
        if (broker == null) {
            open();
        } else if (term != null
                && !broker.leads()
                && term.number() == server.log.committed().term()) {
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

    /** The journal's thread has no other work in a cluster, so it stands for Raft's. */
    private void applySoon() {
        if (!isApplying && !isCutOff && server.hasWork()) {
            isApplying = true;
            broker.store.executors().journal().execute(() -> {
                server.step();
                if (context.oneIn(8)) {
                    broker.store.saveSyncedAddress();
                }
                isApplying = false;
                applySoon();
            });
        }
    }

    private void open() {
        if (server == null) {
            server = new SimulatedRaftServer(context, raft, disk, acknowledgedIndex);
            context.coverage.countIf(server.log.lastIndex() > raft.commitIndex(), "restarted with a tail");
        }
        broker = new SimulatedBroker(context, server.log);
        checkJournalFrom(0);
    }

    private void promote() {
        if (broker.store.journal().endAddress() == raft.reference.endAddress() || !term.isOver()) {
            inspect(() -> {
                raft.reference.checkState(broker.standby, disk);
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
