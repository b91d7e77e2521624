package dev.waypost.http.server;

import dev.waypost.engine.api.budget.ClientBudgets;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The threads behind one node's HTTP: an event loop, workers for handlers, and threads for streamed replies. */
public final class WebThreads implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(WebThreads.class);
    private static final int WORKERS = 4;
    private static final int STOP_SECONDS = 10;

    private final AcceptingTransport transport = new AcceptingTransport();
    private final Vertx vertx = Vertx.builder()
            .withTransport(transport)
            .with(new VertxOptions()
                    .setEventLoopPoolSize(1)
                    .setWorkerPoolSize(1)
                    .setInternalBlockingPoolSize(2)
                    .setFileSystemOptions(new FileSystemOptions()
                            .setClassPathResolvingEnabled(false)
                            .setFileCachingEnabled(false)))
            .build();
    private final ExecutorService workers;
    private final ExecutorService streams;
    private final ExecutorService blocking;

    public WebThreads(String name) {
        workers = Executors.newFixedThreadPool(WORKERS, named(name + "-http"));
        streams = Executors.newCachedThreadPool(named(name + "-http-stream"));
        blocking = Executors.newSingleThreadExecutor(named(name + "-http-chores"));
    }

    /** No socket is accepted before this has been called. */
    public void acceptWithin(ClientBudgets budgets) {
        transport.admitBy(socket -> SocketResources.admit(socket, budgets));
    }

    public Vertx vertx() {
        return vertx;
    }

    /** For CPU work that never blocks. */
    public Executor workers() {
        return workers;
    }

    /** One thread, for slow or blocking work. */
    public Executor blocking() {
        return blocking;
    }

    public ReplyStreams newReplyStreams(WebLimits limits) {
        return new ReplyStreams(limits.maxStreams(), streams);
    }

    /** No thread is interrupted, because an interrupt closes the file channel that the thread is reading. */
    @Override
    public void close() {
        try {
            vertx.close().await(STOP_SECONDS, TimeUnit.SECONDS);
            // The workers last, since the others may wait for them.
            for (ExecutorService pool : List.of(blocking, streams, workers)) {
                pool.shutdown();
                if (!pool.awaitTermination(STOP_SECONDS, TimeUnit.SECONDS)) {
                    LOG.warn("An HTTP request was still being worked on at the stop");
                }
            }
        } catch (TimeoutException stuck) {
            LOG.warn("The HTTP server did not stop within {} s", STOP_SECONDS);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private static ThreadFactory named(String name) {
        return task -> {
            Thread thread = new Thread(task, name);
            thread.setDaemon(true);
            return thread;
        };
    }
}
