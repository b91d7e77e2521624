package dev.waypost.broker;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waypost.amqp.connection.Backend;
import dev.waypost.broker.cluster.Alone;
import dev.waypost.broker.cluster.ClusterSettings;
import dev.waypost.broker.cluster.Replication;
import dev.waypost.engine.Engine;
import dev.waypost.engine.Standby;
import dev.waypost.engine.admin.Office;
import dev.waypost.engine.client.SplitBodies;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.refusal.ReplyCode;
import dev.waypost.store.Store;
import dev.waypost.store.Workers;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.FolderDisk;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.journal.Batch;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts and stops one broker: its store, engine and listeners. A single broker leads from the start; in a cluster it
 * starts as a follower, and may be promoted once. Its supervisor thread watches disk and memory, and shuts everything
 * down in order when asked to or when any thread fails. A failure stops this broker only, never the JVM.
 */
public final class Broker implements Running {
    private static final Logger LOG = LoggerFactory.getLogger(Broker.class);
    private static final AtomicInteger STARTED = new AtomicInteger();
    private static final long DISK_CHECK_MILLIS = 100;

    private final String name = "waypost-" + STARTED.incrementAndGet();
    private final Threads threads = new Threads(name, this::fail);
    private final EngineThread engineThread = new EngineThread();
    private final Thread keeper = new Thread(this::keep, name + "-keeper");
    private final BlockingQueue<Order> orders = new LinkedBlockingQueue<>();

    /** Close what has been opened, the latest first. */
    private final Deque<Runnable> closers = new ArrayDeque<>();

    private final CompletableFuture<Void> engineStopped = new CompletableFuture<>();
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    private final BrokerSettings settings;
    private final SecureRandom random;
    private final Doors doors;
    private final Store store;
    private final Standby standby;
    private final DiskWatch diskWatch;
    private final Backstage backstage;
    private Runnable failRequests = () -> {};
    private final MemoryWatch memoryWatch;
    private volatile boolean abandoned;

    private enum Order {
        LEAD,
        STOP
    }

    private Broker(BrokerSettings settings, @Nullable Replication cluster, Function<FolderDisk, Storage> storageOn)
            throws IOException {
        this.settings = settings;
        keeper.setDaemon(false);
        try {
            Storage storage = storageOn.apply(cluster == null ? lockAlone() : cluster.folder());
            // On another thread, so that a cold JVM loads Netty's classes while this one loads the store's.
            OpeningDoors opening = new OpeningDoors(settings, cluster == null ? null : cluster.visitors(), name);
            closers.push(opening::close);
            random = new SecureRandom();
            store = openStore(storage.disk(), cluster);
            closers.push(store::close);
            standby = new Standby(store);
            Engine engine = cluster == null ? takeOver() : null;
            doors = opening.await();
            diskWatch = new DiskWatch(
                    storage.freeBytes(),
                    settings.minFreeDiskBytes(),
                    doors.amqp,
                    bytes -> engineThread.execute(() -> store.checkpoints().setShortfall(bytes)));
            diskWatch.check();
            backstage = new Backstage(
                    settings,
                    cluster == null ? doors.amqp.address() : settings.amqpAddress(),
                    cluster == null ? new Alone() : cluster.membership(),
                    cluster == null ? ProcessLimits.clientBudgets(settings) : cluster.budgets(),
                    engineThread,
                    store,
                    diskWatch,
                    threads);
            failRequests = backstage::end;
            memoryWatch = new MemoryWatch(backstage);
            closers.push(memoryWatch::close);
            if (cluster == null) {
                lead(engine, false);
            } else {
                engineThread.start(standby, threads);
            }
        } catch (IOException | RuntimeException | Error failed) {
            closeAll();
            throw failed;
        }
    }

    public static Broker start(BrokerSettings settings) throws IOException {
        return start(settings, Storage::of);
    }

    /**
     * Starts a broker on other storage than the folder itself.
     *
     * @param storageOn lets a test put a disk that fails or fills in front of the folder
     */
    static Broker start(BrokerSettings settings, Function<FolderDisk, Storage> storageOn) throws IOException {
        return new Broker(settings, null, storageOn).kept();
    }

    /** Starts the broker of a cluster's node as a follower, which serves no client until it is promoted. */
    public static Broker standBy(BrokerSettings settings, Replication cluster) throws IOException {
        return new Broker(settings, cluster, Storage::of).kept();
    }

    public static String describe(Throwable failure) {
        return failure instanceof StoreException || failure instanceof IOException
                ? String.valueOf(failure.getMessage())
                : failure.toString();
    }

    /**
     * On a follower, applies the leader's committed batches, which must be in the journal's files already.
     *
     * @return a future that completes once there is room for more, and fails if the broker stops first
     */
    public CompletableFuture<Void> follow(List<Batch> batches) {
        CompletableFuture<Void> room = backstage.promise();
        engineThread.execute(() -> {
            var unused = standby.follow(batches).thenAccept(room::complete);
        });
        return room;
    }

    /** Makes a follower the leader, starting from the last batch that it has applied. Returns at once. */
    public void promote() {
        orders.add(Order.LEAD);
    }

    /** Stops without a last checkpoint. A deposed leader must, since it has applied facts that may never commit. */
    public void abandon() {
        abandoned = true;
        halt();
        backstage.end();
        Threads.join(keeper);
    }

    /** Most of the store may be used on the engine's thread only. */
    public Store store() {
        return store;
    }

    public void advanceClock(long millis) {
        engineThread.advanceClock(millis);
    }

    public long clockLeadMillis() {
        return engineThread.clockLeadMillis();
    }

    /** Like {@link Backstage#ask}, for a caller that also needs the engine itself and may block. */
    public <T> T ask(BiFunction<Engine, Office, T> work) {
        CompletableFuture<T> answer = backstage.promise();
        engineThread.withEngine(engine -> engine.ask(office -> work.apply(engine, office), answer));
        return answer.join();
    }

    public @Nullable Throwable failure() {
        return failure.get();
    }

    @Override
    public InetSocketAddress amqpAddress() {
        return doors.amqp.address();
    }

    @Override
    public @Nullable InetSocketAddress httpAddress() {
        return doors.httpAddress();
    }

    @Override
    public @Nullable InetSocketAddress metricsAddress() {
        return doors.metricsAddress();
    }

    @Override
    public boolean awaitReady() {
        return true;
    }

    @Override
    public @Nullable Throwable awaitStop() throws InterruptedException {
        keeper.join();
        return failure.get();
    }

    @Override
    public void stop() {
        orders.add(Order.STOP);
        Threads.join(keeper);
    }

    private Broker kept() {
        keeper.start();
        return this;
    }

    private FolderDisk lockAlone() throws IOException {
        Path path = settings.dataDirectory();
        FolderDisk folder = FolderDisk.lock(path);
        closers.push(folder::close);
        if (Files.exists(path.resolve(ClusterSettings.FOLDER).resolve(ClusterSettings.IDENTITY_FILE))) {
            throw new IOException(("the data folder %s belongs to a cluster's node: give node, peers and"
                            + " cluster-secret-file, or see `waypost cluster recover`")
                    .formatted(folder));
        }
        return folder;
    }

    private Store openStore(Disk disk, @Nullable Replication cluster) {
        Workers workers = new Workers(
                engineThread,
                threads.newPool("journal", 1),
                threads.newPool("index", 1),
                threads.newPool("reads", 2),
                threads.newPool("housekeeping", 1));
        long nowMillis = System.currentTimeMillis();
        return cluster == null
                ? new Store(disk, settings.store(), workers, random, nowMillis)
                : new Store(
                        disk, settings.store(), workers, cluster::logOver, cluster.writtenAddress(), random, nowMillis);
    }

    /** Builds the engine on the recovered or followed state. Returns null if the broker has failed meanwhile. */
    private @Nullable Engine takeOver() {
        engineThread.pause();
        CompletableFuture.anyOf(store.pages().writesSoFar(), engineStopped).join();
        return engineStopped.isDone()
                ? null
                : new Engine(standby, settings.engine(), random, System::nanoTime, System.currentTimeMillis());
    }

    private void lead(@Nullable Engine engine, boolean isFailover) throws IOException {
        if (engine == null) {
            return;
        }
        if (engine.isNew()) {
            engine.saveUser(settings.firstUser().apply(random));
            engine.ensureVirtualHost("/");
            engine.ensureVirtualHost(settings.firstHost());
        }
        settings.virtualHosts().forEach(engine::ensureVirtualHost);
        engineThread.start(engine, threads);
        memoryWatch.start();
        backstage.history().jobs().resume();
        SplitBodies bodies = new SplitBodies(store.blobs(), store.workers().reads());
        doors.open(
                backstage,
                new Backend(backstage::submit, bodies, backstage.logins(), backstage.budgets(), Version.CURRENT),
                isFailover);
    }

    private void keep() {
        try {
            for (Order order = null; order != Order.STOP; order = orders.poll(DISK_CHECK_MILLIS, MILLISECONDS)) {
                if (order == Order.LEAD) {
                    lead(takeOver(), true);
                }
                diskWatch.check();
                memoryWatch.check();
                store.markSynced();
                backstage.indexHistory();
            }
            if (abandoned) {
                // Now, since stopping may wait for a compaction, and the clients should reach the new leader.
                doors.amqp.endConnections(farewell());
            }
            doors.turnAway();
            engineThread.stopRounds(() -> engineStopped.complete(null));
            engineStopped.join();
        } catch (IOException | InterruptedException | RuntimeException failed) {
            fail(failed);
        } finally {
            engineThread.end();
            backstage.end();
            threads.stopAll();
            doors.amqp.endConnections(farewell());
            closeAll();
        }
    }

    private Refusal farewell() {
        return failure.get() == null
                ? ReplyCode.CONNECTION_FORCED.because("broker forced connection closure with reason '%s'"
                        .formatted(abandoned ? "the leader has changed" : "shutdown"))
                : ReplyCode.INTERNAL_ERROR.because("the broker has stopped; its log says why");
    }

    private void fail(Throwable cause) {
        // An abort makes work under way fail, which is ignored. A bad disk will fail the next broker again.
        if (!abandoned && failure.compareAndSet(null, cause)) {
            halt();
            LOG.error("stopping the broker: {}", describe(cause), cause);
        }
    }

    private void halt() {
        engineThread.end();
        engineStopped.complete(null);
        orders.add(Order.STOP);
    }

    private void closeAll() {
        engineThread.end();
        // First, since a thread that waits for the engine's answer could not be joined.
        failRequests.run();
        threads.stopAll();
        for (Runnable closer : closers) {
            try {
                closer.run();
            } catch (RuntimeException failed) {
                fail(failed);
            }
        }
    }

    record Storage(Disk disk, LongSupplier freeBytes) {
        static Storage of(FolderDisk folder) {
            return new Storage(folder, folder::freeBytes);
        }
    }
}
