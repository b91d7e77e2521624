package dev.waypost.cluster.simulation;

import dev.waypost.cluster.log.JournalLog;
import dev.waypost.cluster.log.LeaderEpoch;
import dev.waypost.cluster.log.ReplicatedLog;
import dev.waypost.engine.StandbyEngine;
import dev.waypost.engine.api.Engine;
import dev.waypost.engine.api.EngineLimits;
import dev.waypost.engine.api.client.Submission;
import dev.waypost.engine.api.link.PromotionOptions;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.SimulatedThreads;
import dev.waypost.store.Store;
import dev.waypost.store.journal.Batch;
import dev.waypost.store.journal.BatchSource;
import dev.waypost.store.journal.DurableLog;
import dev.waypost.store.segment.Replicas;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Stands in for {@code Replica} and {@code Broker}: it recovers, follows, and may be promoted once. */
final class SimulatedBroker {
    final SimulatedThreads threads;
    final Store store;
    final StandbyEngine standby;

    private final ClusterRunContext context;

    private final ReplicatedLog log;

    private CompletableFuture<Void> pagesWritten = new CompletableFuture<>();
    private RaftTermModel term;
    private LeaderEpoch epoch;
    private Engine engine;

    SimulatedBroker(ClusterRunContext context, JournalLog journalLog) {
        this.context = context;
        this.threads = new SimulatedThreads(context.random.nextLong(), () -> context.nowMillis);
        this.log = new ReplicatedLog(journalLog, Replicas.NONE);
        this.store = new Store(
                journalLog.files(),
                new WatchedLog(),
                context.settings,
                threads.executors(),
                context.random,
                context.nowMillis);
        this.standby = new StandbyEngine(store);
        threads.start(standby);
        log.feed(this::follow);
    }

    /** It may still have batches to follow, and pages to write, before it can be promoted. */
    void lead(RaftTermModel own) {
        term = own;
        epoch = new LeaderEpoch(own.number(), context.entryBytes, own);
        var unused = log.lead(epoch)
                .thenRun(() -> threads.pause(() -> pagesWritten = store.pager().writesSoFar()));
    }

    boolean leads() {
        return epoch != null;
    }

    boolean canBePromoted() {
        return !isPromoted() && pagesWritten.isDone();
    }

    void promote(PromotionOptions succession, NodeListener listener) {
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

    private CompletableFuture<Void> follow(BatchSource batches) {
        CompletableFuture<Void> room = new CompletableFuture<>();
        threads.runOnEngine(() -> {
            var unused = standby.applyBatches(batches).thenAccept(room::complete);
        });
        return room;
    }

    private final class WatchedLog implements DurableLog {
        @Override
        public void append(List<Batch> batches) {
            log.append(isPromoted() ? batches.stream().map(term::watchOutputsOf).toList() : batches);
        }

        @Override
        public long releasedAddress() {
            return log.releasedAddress();
        }

        @Override
        public long syncedAddress() {
            return log.syncedAddress();
        }
    }
}
