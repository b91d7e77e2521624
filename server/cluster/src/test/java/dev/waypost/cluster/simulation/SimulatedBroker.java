package dev.waypost.cluster.simulation;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.waypost.cluster.log.LeaderEpoch;
import dev.waypost.cluster.log.ReplicatedBatch;
import dev.waypost.cluster.log.ReplicatedLog;
import dev.waypost.engine.StandbyEngine;
import dev.waypost.engine.api.Engine;
import dev.waypost.engine.api.EngineLimits;
import dev.waypost.engine.api.client.Submission;
import dev.waypost.engine.api.link.Succession;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.SimulatedThreads;
import dev.waypost.store.Store;
import dev.waypost.store.journal.Batch;
import dev.waypost.store.journal.DurableLog;
import dev.waypost.store.journal.SegmentWriter;
import dev.waypost.store.simulated.SimulatedDisk;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Stands in for {@code Replica} and {@code Broker}: it recovers, follows, and may be promoted once. */
final class SimulatedBroker {
    final SimulatedThreads threads;
    final Store store;
    final StandbyEngine standby;

    private final ClusterRunContext context;

    private ReplicatedLog log;
    private CompletableFuture<Void> roomToFollow = completedFuture(null);
    private CompletableFuture<Void> pagesWritten = new CompletableFuture<>();
    private RaftTermModel term;
    private LeaderEpoch epoch;
    private Engine engine;

    SimulatedBroker(ClusterRunContext context, SimulatedDisk disk) {
        this.context = context;
        this.threads = new SimulatedThreads(context.random.nextLong(), () -> context.nowMillis);
        this.store = new Store(
                disk, context.settings, threads.executors(), this::logOver, 0, context.random, context.nowMillis);
        this.standby = new StandbyEngine(store);
        threads.start(standby);
    }

    boolean accepts(ReplicatedBatch replicated) {
        return log.accepts(replicated) && roomToFollow.isDone();
    }

    void commit(ReplicatedBatch replicated) {
        List<Batch> toApply = log.commit(replicated);
        context.coverage.countIf(
                epoch == null && toApply.size() < replicated.batches().size(), "batch repeated");
        if (!toApply.isEmpty()) {
            CompletableFuture<Void> room = new CompletableFuture<>();
            roomToFollow = room;
            threads.runOnEngine(() -> {
                var unused = standby.applyBatches(toApply).thenAccept(room::complete);
            });
        }
    }

    /** It may still have batches to follow, and pages to write, before it can be promoted. */
    void lead(RaftTermModel own) {
        term = own;
        epoch = new LeaderEpoch(
                own.number(), context.pieceBytes, store.executors().reads(), own::propose);
        log.lead(epoch);
        threads.pause(() -> pagesWritten = store.pager().writesSoFar());
    }

    boolean leads() {
        return epoch != null;
    }

    boolean canBePromoted() {
        return !isPromoted() && pagesWritten.isDone();
    }

    void promote(Succession succession, NodeListener listener) {
        listener.beforePromotion(standby);
        engine =
                standby.promote(succession, EngineLimits.DEFAULT, context.random, context.nanoClock, context.nowMillis);
        engine.ensureVirtualHost(SimulatedEngine.HOST);
        threads.start(engine);
        listener.startedLeading(engine, threads::runOnEngine);
    }

    boolean isPromoted() {
        return engine != null;
    }

    LeaderEpoch epoch() {
        return epoch;
    }

    void submit(Submission submission) {
        threads.runOnEngine(() -> engine.submit(submission));
    }

    private DurableLog logOver(SegmentWriter files) {
        log = new ReplicatedLog(files);
        return new DurableLog() {
            @Override
            public void append(List<Batch> batches) {
                log.append(
                        term == null
                                ? batches
                                : batches.stream().map(term::watchOutputsOf).toList());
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
