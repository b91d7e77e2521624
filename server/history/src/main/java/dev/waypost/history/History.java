package dev.waypost.history;

import dev.waypost.engine.refusal.ReplyCode;
import dev.waypost.history.index.Catalog;
import dev.waypost.history.index.Outdated;
import dev.waypost.history.job.Jobs;
import dev.waypost.history.story.Desk;
import dev.waypost.history.story.Reading;
import dev.waypost.store.Store;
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

    private final Store store;
    private final Desk desk;
    private final Catalog catalog;
    private final Executor indexThread;
    private final Executor readThreads;
    private final Jobs jobs;
    private final Semaphore places = new Semaphore(MAX_WAITING_READS);
    private final AtomicBoolean indexing = new AtomicBoolean();
    private @Nullable String lastComplaint;

    public History(Store store, Desk desk, Executor indexThread, Executor readThreads, Executor jobThreads) {
        this.store = store;
        this.desk = desk;
        this.catalog = new Catalog(store);
        this.indexThread = indexThread;
        this.readThreads = readThreads;
        this.jobs = new Jobs(desk, jobThreads, this::open);
    }

    /** Lets the index catch up in the background, so that the next search need not wait for it. */
    public void index() {
        if (indexing.compareAndSet(false, true)) {
            indexThread.execute(this::catchUp);
        }
    }

    /** Runs a query on a virtual host with a user's permissions. It sees all that was durable before the call. */
    public <T> CompletableFuture<T> read(String user, String host, Function<Reading, T> look) {
        if (!places.tryAcquire()) {
            return CompletableFuture.failedFuture(
                    ReplyCode.RESOURCE_ERROR.because(MAX_WAITING_READS + " searches are waiting already"));
        }
        return CompletableFuture.supplyAsync(
                () -> {
                    try {
                        return look.apply(open(user, host));
                    } catch (Outdated outdated) {
                        return look.apply(open(user, host));
                    } finally {
                        places.release();
                    }
                },
                readThreads);
    }

    public Jobs jobs() {
        return jobs;
    }

    private Reading open(String user, String host) {
        return new Reading(desk, store.blobs(), () -> catalog.update(desk::isRunning), user, host);
    }

    private void catchUp() {
        try {
            catalog.update(desk::isRunning);
            lastComplaint = null;
        } catch (RuntimeException failure) {
            if (!failure.toString().equals(lastComplaint)) {
                LOG.warn("cannot index history", failure);
            }
            lastComplaint = failure.toString();
        } finally {
            indexing.set(false);
        }
    }
}
