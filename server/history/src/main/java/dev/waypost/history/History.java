package dev.waypost.history;

import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.history.index.HistoryIndexer;
import dev.waypost.history.index.HistorySnapshot;
import dev.waypost.history.index.StaleSnapshotException;
import dev.waypost.history.job.BulkJobRunner;
import dev.waypost.history.trace.BrokerAccess;
import dev.waypost.history.trace.HistoryReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running broker's message history: indexing, queries and bulk jobs. No failure here stops the broker. */
public final class History {
    private static final Logger LOG = LoggerFactory.getLogger(History.class);
    private static final int MAX_WAITING_READS = 64;

    private final BrokerAccess broker;
    private final List<HistoryIndexer> indexers = new ArrayList<>();
    private final Executor indexThread;
    private final Executor readThreads;
    private final BulkJobRunner jobs;
    private final Semaphore readPermits = new Semaphore(MAX_WAITING_READS);
    private final AtomicBoolean indexing = new AtomicBoolean();
    private @Nullable String lastWarning;

    public History(BrokerAccess broker, Executor indexThread, Executor readThreads, Executor jobThreads) {
        this.broker = broker;
        this.indexThread = indexThread;
        this.readThreads = readThreads;
        this.jobs = new BulkJobRunner(broker, jobThreads, this::open);
    }

    /** Lets the index catch up in the background, so that the next search need not wait for it. */
    public void index() {
        if (indexing.compareAndSet(false, true)) {
            indexThread.execute(this::catchUp);
        }
    }

    /** Runs a query on a virtual host with a user's permissions. It sees all that was durable before the call. */
    public <T> CompletableFuture<T> read(String user, String host, Function<HistoryReader, T> query) {
        if (!readPermits.tryAcquire()) {
            return CompletableFuture.failedFuture(
                    ReplyCode.RESOURCE_ERROR.because(MAX_WAITING_READS + " searches are waiting already"));
        }
        return CompletableFuture.supplyAsync(
                () -> {
                    try {
                        return query.apply(open(user, host));
                    } catch (StaleSnapshotException stale) {
                        return query.apply(open(user, host));
                    } finally {
                        readPermits.release();
                    }
                },
                readThreads);
    }

    public BulkJobRunner jobs() {
        return jobs;
    }

    private HistoryReader open(String user, String host) {
        return new HistoryReader(broker, this::update, user, host);
    }

    private List<HistorySnapshot> update() {
        return indexers().stream()
                .map(indexer -> indexer.update(broker::isRunning))
                .toList();
    }

    private synchronized List<HistoryIndexer> indexers() {
        broker.stores().stream().skip(indexers.size()).map(HistoryIndexer::new).forEach(indexers::add);
        return List.copyOf(indexers);
    }

    private void catchUp() {
        try {
            update();
            lastWarning = null;
        } catch (RuntimeException failure) {
            if (!failure.toString().equals(lastWarning)) {
                LOG.warn("cannot index history", failure);
            }
            lastWarning = failure.toString();
        } finally {
            indexing.set(false);
        }
    }
}
