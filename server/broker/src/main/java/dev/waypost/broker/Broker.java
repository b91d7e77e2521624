package dev.waypost.broker;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waypost.broker.cluster.ClusterHost;
import dev.waypost.broker.cluster.ClusterSettings;
import dev.waypost.broker.cluster.ResourceAlarms;
import dev.waypost.broker.cluster.SingleNodeMembership;
import dev.waypost.engine.StandbyEngine;
import dev.waypost.engine.api.Engine;
import dev.waypost.engine.api.admin.AdminApi;
import dev.waypost.engine.api.fact.FeatureLevels;
import dev.waypost.engine.api.link.PromotionOptions;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.store.Store;
import dev.waypost.store.StoreExecutors;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.FolderDisk;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.journal.BatchSource;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Consumer;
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
public final class Broker implements ServerHandle {
    private static final Logger LOG = LoggerFactory.getLogger(Broker.class);
    private static final AtomicInteger STARTED = new AtomicInteger();
    private static final long CHECK_MILLIS = 100;

    private final String name = "waypost-" + STARTED.incrementAndGet();
    private final BrokerThreads threads = new BrokerThreads(name, this::fail);
    private final EngineThread engineThread = new EngineThread();
    private final Thread supervisor = new Thread(this::supervise, name + "-supervisor");
    private final BlockingQueue<Transition> transitions = new LinkedBlockingQueue<>();

    /** Close what has been opened, the latest first. */
    private final Deque<Runnable> closers = new ArrayDeque<>();

    private final CompletableFuture<Void> engineStopped = new CompletableFuture<>();
    private final CompletableFuture<Void> leading = new CompletableFuture<>();
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    private final BrokerSettings settings;
    private final SecureRandom random;
    private final @Nullable ClusterHost cluster;
    /** Null in a cluster. */
    private final @Nullable Listeners listeners;

    private final Store store;
    private final StandbyEngine standby;
    private final ResourceMonitor resourceMonitor;
    private final BrokerContext context;
    private Runnable failRequests = () -> {};
    private final MemoryMonitor memoryMonitor;
    private volatile boolean aborted;

    private enum Transition {
        LEAD,
        STOP
    }

    private Broker(BrokerSettings settings, @Nullable ClusterHost cluster, Function<FolderDisk, Storage> storageOn)
            throws IOException {
        this.settings = settings;
        this.cluster = cluster;
        supervisor.setDaemon(false);
        try {
            Storage storage = storageOn.apply(cluster == null ? lockStandaloneFolder() : cluster.folder());
            // On another thread, so that a cold JVM loads Netty's classes while this one loads the store's.
            ListenerStartup opening = cluster == null ? new ListenerStartup(settings, name) : null;
            Optional.ofNullable(opening).ifPresent(started -> closers.push(started::close));
            random = new SecureRandom();
            store = openStore(storage.disk(), cluster);
            closers.push(store::close);
            standby = new StandbyEngine(store, cluster == null ? FeatureLevels.MAX : cluster.maxFeatureLevel());
            Engine engine = cluster == null ? createEngine() : null;
            listeners = opening == null ? null : opening.await();
            ResourceAlarms alarms = cluster == null ? new ResourceAlarms(null) : cluster.alarms();
            resourceMonitor = new ResourceMonitor(settings, storage.freeBytes(), alarms, engineThread, store, standby);
            resourceMonitor.check();
            context = new BrokerContext(
                    settings,
                    cluster == null ? new SingleNodeMembership(alarms::ownUsage) : cluster.membership(),
                    cluster == null ? ProcessLimits.clientBudgets(settings) : cluster.budgets(),
                    engineThread,
                    store,
                    alarms,
                    standby.featureLevel(),
                    threads);
            failRequests = context::markStopped;
            memoryMonitor = new MemoryMonitor(context);
            closers.push(memoryMonitor::close);
            if (cluster == null) {
                startLeading(engine);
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

    /** {@code storageOn} lets a test put a disk that fails or fills in front of the folder. */
    static Broker start(BrokerSettings settings, Function<FolderDisk, Storage> storageOn) throws IOException {
        return new Broker(settings, null, storageOn).startSupervisor();
    }

    /** Starts the broker of a cluster's node as a follower, which serves no client until it is promoted. */
    public static Broker startFollower(BrokerSettings settings, ClusterHost cluster) throws IOException {
        return new Broker(settings, cluster, Storage::of).startSupervisor();
    }

    /** What clients are told when their broker or their node stops. */
    public static Refusal closeReason(@Nullable Throwable failure) {
        return failure == null
                ? ReplyCode.CONNECTION_FORCED.because("broker forced connection closure with reason 'shutdown'")
                : ReplyCode.INTERNAL_ERROR.because("the broker has stopped; its log says why");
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
    public CompletableFuture<Void> follow(BatchSource batches) {
        CompletableFuture<Void> room = context.newPendingFuture();
        engineThread.execute(() -> {
            var unused = standby.applyBatches(batches).thenAccept(room::complete);
        });
        return room;
    }

    /**
     * Makes a follower the leader, starting from the last batch that it has applied. Returns at once.
     *
     * @return completes once the engine takes requests, and never if the broker stops first
     */
    public CompletableFuture<Void> promote() {
        transitions.add(Transition.LEAD);
        return leading;
    }

    /** Stops without a last checkpoint. A deposed leader must, since it has applied facts that may never commit. */
    public void abort() {
        aborted = true;
        halt();
        context.markStopped();
        BrokerThreads.join(supervisor);
    }

    /** Queues a task for the engine of a broker that leads. */
    public void withEngine(Consumer<Engine> task) {
        engineThread.withEngine(task);
    }

    public BrokerContext context() {
        return context;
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

    /** Like {@link BrokerContext#ask}, for a caller that also needs the engine itself and may block. */
    public <T> T ask(BiFunction<Engine, AdminApi, T> work) {
        CompletableFuture<T> answer = context.newPendingFuture();
        engineThread.withEngine(engine -> engine.ask(admin -> work.apply(engine, admin), answer));
        return answer.join();
    }

    public @Nullable Throwable failure() {
        return failure.get();
    }

    @Override
    public InetSocketAddress amqpAddress() {
        return requireNonNull(listeners).amqp.address();
    }

    @Override
    public @Nullable InetSocketAddress httpAddress() {
        return requireNonNull(listeners).httpAddress();
    }

    @Override
    public @Nullable InetSocketAddress metricsAddress() {
        return requireNonNull(listeners).metricsAddress();
    }

    @Override
    public boolean awaitReady() {
        return true;
    }

    @Override
    public @Nullable Throwable awaitStop() throws InterruptedException {
        supervisor.join();
        return failure.get();
    }

    @Override
    public void stop() {
        transitions.add(Transition.STOP);
        BrokerThreads.join(supervisor);
    }

    private Broker startSupervisor() {
        supervisor.start();
        return this;
    }

    private FolderDisk lockStandaloneFolder() throws IOException {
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

    private Store openStore(Disk disk, @Nullable ClusterHost cluster) {
        StoreExecutors executors = new StoreExecutors(
                engineThread,
                threads.newPool("journal", 1),
                threads.newPool("index", 1),
                threads.newPool("reads", 2),
                threads.newPool("housekeeping", 1));
        long nowMillis = System.currentTimeMillis();
        return cluster == null
                ? new Store(disk, settings.store(), executors, random, nowMillis)
                : new Store(cluster.files(), cluster.log(), settings.store(), executors, random, nowMillis);
    }

    /** Builds the engine on the recovered or followed state. Returns null if the broker has failed meanwhile. */
    private @Nullable Engine createEngine() {
        PromotionOptions succession = cluster == null
                ? PromotionOptions.restart()
                : new PromotionOptions(
                        cluster.clients().haveSurvived(), cluster.budgets().memory());
        engineThread.pause();
        return engineStopped.isDone()
                ? null
                : standby.promote(succession, settings.engine(), random, System::nanoTime, System.currentTimeMillis());
    }

    private void startLeading(@Nullable Engine engine) throws IOException {
        if (engine == null) {
            return;
        }
        closers.push(engine::close);
        if (engine.isNew()) {
            engine.saveUser(settings.firstUser().apply(random));
            engine.ensureVirtualHost("/");
            engine.ensureVirtualHost(settings.firstHost());
        }
        // The nodes of a cluster apply these two settings when they start, so that an election changes nothing.
        if (cluster == null) {
            settings.virtualHosts().forEach(engine::ensureVirtualHost);
        }
        engineThread.start(engine, threads);
        memoryMonitor.start();
        context.history().jobs().resume();
        Path definitions = settings.http().definitions();
        if (cluster == null && definitions != null) {
            HttpPlugin.provider().importDefinitions(context, DefinitionsSource.read(definitions));
        }
        if (listeners != null) {
            listeners.open(context);
        }
        leading.complete(null);
    }

    private void supervise() {
        HistoryIndexSchedule indexSchedule = new HistoryIndexSchedule(
                settings.store().retention(), cluster != null, () -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime()));
        try {
            for (Transition transition = null;
                    transition != Transition.STOP;
                    transition = transitions.poll(CHECK_MILLIS, MILLISECONDS)) {
                if (transition == Transition.LEAD) {
                    startLeading(createEngine());
                    indexSchedule.promoted();
                }
                resourceMonitor.check();
                if (leading.isDone()) {
                    adaptToMembers();
                }
                memoryMonitor.check();
                store.saveSyncedAddress();
                if (indexSchedule.isDue(store.journal().releasedAddress())) {
                    context.history().index();
                }
            }
            Optional.ofNullable(listeners).ifPresent(Listeners::stopAccepting);
            engineThread.stopRounds(() -> engineStopped.complete(null));
            engineStopped.join();
        } catch (IOException | InterruptedException | RuntimeException failed) {
            fail(failed);
        } finally {
            engineThread.end();
            context.markStopped();
            threads.stopAll();
            Optional.ofNullable(listeners).ifPresent(own -> own.amqp.closeConnections(closeReason(failure.get())));
            closeAll();
        }
    }

    /** Has the engine record only what every node can follow, and has room for. */
    private void adaptToMembers() {
        int level = context.membership().commonFeatureLevel();
        long stateCapBytes = context.resourceAlarms().stateCapBytes();
        engineThread.withEngine(engine -> {
            if (level > context.featureLevel()) {
                LOG.info("raising the feature level to {}, which every node follows", level);
                engine.raiseFeatureLevel(level);
            }
            engine.capStateMemory(stateCapBytes);
        });
    }

    private void fail(Throwable cause) {
        // An abort makes work under way fail, which is ignored. A bad disk will fail the next broker again.
        if (!aborted && failure.compareAndSet(null, cause)) {
            halt();
            LOG.error("stopping the broker: {}", describe(cause), cause);
        }
    }

    private void halt() {
        engineThread.end();
        engineStopped.complete(null);
        transitions.add(Transition.STOP);
    }

    /**
     * Afterwards, neither the context nor the store leads to the engine's state. A timer or a request may hold those
     * for some seconds more, while a node builds its next state in a heap that has room for only one.
     */
    private void closeAll() {
        engineThread.end();
        // First, since a thread that waits for the engine's answer could not be joined.
        failRequests.run();
        threads.stopAll();
        engineThread.release();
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
