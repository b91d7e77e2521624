package dev.waypost.cluster.simulation;

import static dev.waypost.engine.simulation.Invariant.THE_JOURNAL_REACHES_THE_SAVED_MARK;

import dev.waypost.cluster.log.Mark;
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
final class Node {
    private final World world;
    private final RaftModel raft;

    /** What the present broker has been through as a follower. */
    private final Set<String> past = new TreeSet<>();

    private BiConsumer<Access, String> observer = (access, file) -> {};
    private Folder folder;
    private Applier applier;
    private SimulatedBroker broker;
    private Reign reign;
    private long markedIndex;
    private long checkedAddress;
    private boolean isApplying;
    private boolean isCutOff;
    private boolean isInspected;

    Node(World world, RaftModel raft) {
        this.world = world;
        this.raft = raft;
        replaceFolder(new Folder(new SimulatedDisk(world.random.nextLong()), Folder.FIRST_MARK));
        past.clear();
        open();
    }

    Folder folder() {
        return folder;
    }

    /** Null after a broker has been closed, until the next is open. */
    SimulatedBroker broker() {
        return broker;
    }

    /** Null unless the node leads or is trying to. */
    Reign reign() {
        return reign;
    }

    Mark applied() {
        return applier.applied();
    }

    void observe(BiConsumer<Access, String> newObserver) {
        observer = newObserver;
    }

    /** While it is cut off it hears of no commit, but goes on with its checkpoints. */
    void setCutOff(boolean cutOff) {
        isCutOff = cutOff;
    }

    /** Returns false if it has nothing to do. */
    boolean step() {
        return survive(() -> (world.oneIn(3) && tend()) || work() || tend());
    }

    /** Runs work that uses the disk. If that fails, so does the node. */
    boolean survive(BooleanSupplier work) {
        try {
            return work.getAsBoolean();
        } catch (Outage outage) {
            world.count(reign == null ? "follower failed at its disk" : "leader failed at its disk");
            fail(!world.oneIn(3));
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

    void seekSeat() {
        reign = raft.beginReign();
    }

    /** A broker that has led is abandoned, wherever its threads have got to. */
    void leaveSeat() {
        if (broker != null && broker.leads()) {
            world.coverage.countIf(
                    broker.store.checkpoints().isRunning() && reign.isAheadOfCommit(), "deposed within a checkpoint");
            closeBroker();
        }
        if (reign != null) {
            reign.leave();
            reign = null;
        }
    }

    /** The power fails, or the process is killed. */
    void fail(boolean cutsPower) {
        leaveSeat();
        closeBroker();
        if (cutsPower) {
            folder.disk.crash();
        } else {
            folder.disk.kill();
        }
        goOnFromMark();
    }

    void replaceFolder(Folder copy) {
        closeBroker();
        folder = copy;
        checkedAddress = 0;
        copy.disk.observe(this::notice);
        copy.disk.whileBusy(() -> {
            if (broker != null && !isInspected) {
                broker.threads.interleave();
            }
        });
        goOnFromMark();
        past.add("a copy");
    }

    void checkJournalFrom(long address) {
        checkedAddress = inspect(() -> {
            raft.canon.checkJournal(broker.store, address);
            return broker.store.journal().releasedAddress();
        });
    }

    private void closeBroker() {
        broker = null;
        isApplying = false;
        past.clear();
    }

    private void goOnFromMark() {
        Mark mark = folder.mark();
        markedIndex = mark.index();
        applier = new Applier(raft, mark);
    }

    private boolean tend() {
        if (broker == null) {
            open();
        } else if (applied().index() - markedIndex >= world.entriesPerMark) {
            saveMark();
        } else if (reign != null
                && !broker.leads()
                && reign.number() != Reign.UNOPENED
                && reign.number() == applier.epoch()) {
            broker.lead(reign);
        } else if (broker.canBePromoted()) {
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
        if (!isApplying && !isCutOff && applier.hasWorkFor(broker)) {
            isApplying = true;
            broker.store.workers().journal().execute(() -> {
                applier.applyNext(broker);
                isApplying = false;
                applySoon();
            });
        }
    }

    private void open() {
        broker = new SimulatedBroker(world, folder.disk);
        long end = broker.store.journal().releasedAddress();
        THE_JOURNAL_REACHES_THE_SAVED_MARK.check(
                end >= folder.mark().point().address(), "it ends at " + end, folder.mark());
        world.coverage.countIf(end < checkedAddress, "unsynced journal lost");
        checkJournalFrom(0);
    }

    private void saveMark() {
        Mark mark = applied();
        broker.store.journal().syncFiles();
        folder.save(mark);
        markedIndex = mark.index();
    }

    private void promote() {
        if (broker.store.journal().endAddress() == raft.canon.endAddress() || !reign.isOver()) {
            inspect(() -> {
                raft.canon.checkState(broker.standby, folder.disk);
                return null;
            });
        }
        past.forEach(event -> world.count("promoted after " + event));
        world.coverage.countIf(broker.store.checkpoints().isRunning(), "promoted within a checkpoint");
        broker.promote();
    }

    private void notice(Access access, String file) {
        if (broker == null || isInspected) {
            return;
        }
        if (broker.isPromoted()) {
            observer.accept(access, file);
        } else if (access == Access.RENAME && file.endsWith(".packed")) {
            past.add("packing");
        } else if (access == Access.RENAME && file.equals("checkpoint")) {
            past.add("a checkpoint");
        }
    }
}
