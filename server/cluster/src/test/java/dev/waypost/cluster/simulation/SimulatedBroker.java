package dev.waypost.cluster.simulation;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.waypost.cluster.log.Epoch;
import dev.waypost.cluster.log.Parcel;
import dev.waypost.cluster.log.ReplicatedLog;
import dev.waypost.engine.Engine;
import dev.waypost.engine.EngineLimits;
import dev.waypost.engine.Standby;
import dev.waypost.engine.client.Submission;
import dev.waypost.engine.harness.SimulatedThreads;
import dev.waypost.engine.harness.TestBroker;
import dev.waypost.store.Store;
import dev.waypost.store.journal.Batch;
import dev.waypost.store.journal.Log;
import dev.waypost.store.journal.SegmentWriter;
import dev.waypost.store.simulated.SimulatedDisk;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Stands in for {@code Replica} and {@code Broker}: it recovers, follows, and may be promoted once. */
final class SimulatedBroker {
    final SimulatedThreads threads;
    final Store store;
    final Standby standby;

    private final World world;

    private ReplicatedLog log;
    private CompletableFuture<Void> roomToFollow = completedFuture(null);
    private CompletableFuture<Void> pagesWritten = new CompletableFuture<>();
    private Reign reign;
    private Epoch epoch;
    private Engine engine;

    SimulatedBroker(World world, SimulatedDisk disk) {
        this.world = world;
        this.threads = new SimulatedThreads(world.random.nextLong(), () -> world.nowMillis);
        this.store =
                new Store(disk, world.settings, threads.workers(), this::logOver, 0, world.random, world.nowMillis);
        this.standby = new Standby(store);
        threads.start(standby);
    }

    boolean takes(Parcel parcel) {
        return log.takes(parcel) && roomToFollow.isDone();
    }

    void commit(Parcel parcel) {
        List<Batch> toApply = log.commit(parcel);
        world.coverage.countIf(
                epoch == null && toApply.size() < parcel.batches().size(), "parcel repeated");
        if (!toApply.isEmpty()) {
            CompletableFuture<Void> room = new CompletableFuture<>();
            roomToFollow = room;
            threads.runOnEngine(() -> {
                var unused = standby.follow(toApply).thenAccept(room::complete);
            });
        }
    }

    /** It may still have batches to follow, and pages to write, before it can be promoted. */
    void lead(Reign own) {
        reign = own;
        epoch = new Epoch(own.number(), world.pieceBytes, store.workers().reads(), own::propose);
        log.lead(epoch);
        threads.pause(() -> pagesWritten = store.pages().writesSoFar());
    }

    boolean leads() {
        return epoch != null;
    }

    boolean canBePromoted() {
        return !isPromoted() && pagesWritten.isDone();
    }

    void promote() {
        engine = new Engine(standby, EngineLimits.DEFAULT, world.random, world.turnClock, world.nowMillis);
        engine.ensureVirtualHost(TestBroker.HOST);
        threads.start(engine);
    }

    boolean isPromoted() {
        return engine != null;
    }

    Epoch epoch() {
        return epoch;
    }

    void submit(Submission submission) {
        threads.runOnEngine(() -> engine.submit(submission));
    }

    private Log logOver(SegmentWriter files) {
        log = new ReplicatedLog(files);
        return new Log() {
            @Override
            public void append(List<Batch> batches) {
                log.append(
                        reign == null
                                ? batches
                                : batches.stream().map(reign::watchOutputsOf).toList());
            }

            @Override
            public long releasedAddress() {
                return log.releasedAddress();
            }

            @Override
            public void syncFiles() {
                log.syncFiles();
            }
        };
    }
}
