package dev.waypost.broker;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waypost.broker.cluster.ClusterHost;
import dev.waypost.broker.cluster.ClusterSettings;
import dev.waypost.broker.cluster.ResourceAlarms;
import dev.waypost.broker.cluster.SingleNodeMembership;
import dev.waypost.engine.api.Engine;
import dev.waypost.engine.api.admin.AdminApi;
import dev.waypost.engine.api.link.PromotionOptions;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.engine.multiplex.ShardRouter;
import dev.waypost.store.Store;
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
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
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
 * Starts and stops one broker: its shards and listeners. A single broker leads from the start; in a cluster it
 * starts as a follower, and may be promoted once. Its supervisor thread watches disk and memory, and shuts everything
 * down in order when asked to or when any thread fails. A failure stops this broker only, never the JVM.
 */
public final class Broker implements ServerHandle {
    private static final Logger LOG = LoggerFactory.getLogger(Broker.class);
    private static final AtomicInteger STARTED = new AtomicInteger();
    private static final long CHECK_MILLIS = 100;

    private final String name = "waypost-" + STARTED.incrementAndGet();
    private final BrokerThreads threads = new BrokerThreads(name, this::fail);
    private final Thread supervisor = new Thread(this::supervise, name + "-supervisor");
    private final BlockingQueue<Transition> transitions = new LinkedBlockingQueue<>();

    /** Close what has been opened, the latest first. */
    private final Deque<Runnable> closers = new ArrayDeque<>();

    private final CompletableFuture<Void> engineStopped = new CompletableFuture<>();
    private final CompletableFuture<Void> leading = new CompletableFuture<>();
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    private final BrokerSettings settings;
    private final SecureRandom random = new SecureRandom();
    private final LocalShards shards;
    private final @Nullable ClusterHost cluster;
    /** Null in a cluster. */
    private final @Nullable Listeners listeners;

    /** The shard of the metadata, which is the only one in a cluster. */
    private final ShardRuntime first;

    private final ShardRouter router;
    private final ResourceMonitor resourceMonitor;
    private final ShardGrowth growth;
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
        this.shards = new LocalShards(settings, threads, random, closers::push);
        this.router = new ShardRouter(shards, threads.newPool("router", 1), () -> random.nextLong(1, Long.MAX_VALUE));
        supervisor.setDaemon(false);
        try {
            Storage storage = storageOn.apply(cluster == null ? lockStandaloneFolder() : cluster.folder());
            // On another thread, so that a cold JVM loads Netty's classes while this one loads the store's.
            ListenerStartup opening = cluster == null ? new ListenerStartup(settings, name) : null;
            Optional.ofNullable(opening).ifPresent(started -> closers.push(started::close));
            first = shards.openFirst(storage.disk(), cluster);
            if (cluster == null) {
                shards.openOthers();
            }
            List<Engine> engines = cluster == null ? createEngines() : List.of();
            listeners = opening == null ? null : opening.await();
            ResourceAlarms alarms = cluster == null ? new ResourceAlarms(null) : cluster.alarms();
            resourceMonitor = new ResourceMonitor(settings, storage.freeBytes(), alarms, shards.all());
            resourceMonitor.check();
            growth = new ShardGrowth(shards, resourceMonitor, cluster != null);
            context = new BrokerContext(
                    settings,
                    cluster == null ? new SingleNodeMembership(alarms::ownUsage) : cluster.membership(),
                    cluster == null ? ProcessLimits.clientBudgets(settings) : cluster.budgets(),
                    shards,
                    router,
                    growth,
                    alarms,
                    threads);
            failRequests = context::markStopped;
            memoryMonitor = new MemoryMonitor(context, shards.all());
            closers.push(memoryMonitor::close);
            if (cluster == null) {
                startLeading(engines);
            } else {
                first.thread.start(first.standby(), threads);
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
        first.thread.execute(() -> {
            var unused = first.standby().applyBatches(batches).thenAccept(room::complete);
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
        first.thread.withEngine(task);
    }

    public BrokerContext context() {
        return context;
    }

    /** Most of the store may be used on the engine's thread only. */
    public Store store() {
        return first.store;
    }

    public void advanceClock(long millis) {
        shards.engineThreads().forEach(thread -> thread.advanceClock(millis));
    }

    public long clockLeadMillis() {
        return first.thread.clockLeadMillis();
    }

    /** Like {@link BrokerContext#ask}, for a caller that also needs the engine itself and may block. */
    public <T> T ask(BiFunction<Engine, AdminApi, T> work) {
        return ask(Shards.METADATA, work);
    }

    public <T> T ask(int shard, BiFunction<Engine, AdminApi, T> work) {
        return context.ask(shard, work).join();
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

    /** Builds an engine on each recovered or followed state. Returns none if the broker has failed meanwhile. */
    private List<Engine> createEngines() {
        PromotionOptions succession = cluster == null
                ? PromotionOptions.restart(shards)
                : new PromotionOptions(
                        cluster.clients().haveSurvived(), cluster.budgets().memory());
        first.thread.pause();
        return engineStopped.isDone()
                ? List.of()
                : shards.all().stream()
                        .map(shard -> shards.promote(shard, succession))
                        .toList();
    }

    private void startLeading(List<Engine> engines) throws IOException {
        if (engines.isEmpty()) {
            return;
        }
        Engine engine = engines.get(Shards.METADATA);
        if (engine.isNew()) {
            engine.saveUser(settings.firstUser().apply(random));
            engine.ensureVirtualHost("/");
            engine.ensureVirtualHost(settings.firstHost());
        }
        // The nodes of a cluster apply these two settings when they start, so that an election changes nothing.
        if (cluster == null) {
            settings.virtualHosts().forEach(engine::ensureVirtualHost);
        }
        for (int shard = 0; shard < engines.size(); shard++) {
            shards.get(shard).thread.start(engines.get(shard), threads);
        }
        if (cluster == null) {
            awaitAtStart(router.start());
            CompletableFuture<?> grown = context.growTo(Math.max(settings.shardCount(), engines.size()));
            growth.startWanted();
            awaitAtStart(grown);
        }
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

    /** The supervisor does not run yet, so a failure has to end the wait. */
    private void awaitAtStart(CompletableFuture<?> step) throws IOException {
        try {
            CompletableFuture.anyOf(step, engineStopped).join();
        } catch (CompletionException refused) {
            throw new IOException(requireNonNull(refused.getCause()).getMessage(), refused);
        }
        Throwable failed = failure.get();
        if (failed != null) {
            throw new IOException(describe(failed), failed);
        }
    }

    private void supervise() {
        HistoryIndexSchedule indexSchedule = new HistoryIndexSchedule(
                settings.store().retention(), cluster != null, () -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime()));
        try {
            for (Transition transition = null;
                    transition != Transition.STOP;
                    transition = transitions.poll(CHECK_MILLIS, MILLISECONDS)) {
                if (transition == Transition.LEAD) {
                    startLeading(createEngines());
                    indexSchedule.promoted();
                }
                growth.startWanted();
                resourceMonitor.check();
                if (leading.isDone()) {
                    adaptToMembers();
                }
                memoryMonitor.check();
                shards.all().forEach(shard -> shard.store.saveSyncedAddress());
                if (indexSchedule.isDue(first.store.journal().releasedAddress())) {
                    context.history().index();
                }
            }
            Optional.ofNullable(listeners).ifPresent(Listeners::stopAccepting);
            stopRounds();
            engineStopped.join();
        } catch (IOException | InterruptedException | RuntimeException failed) {
            fail(failed);
        } finally {
            endEngineThreads();
            context.markStopped();
            threads.stopAll();
            Optional.ofNullable(listeners).ifPresent(own -> own.amqp.closeConnections(closeReason(failure.get())));
            closeAll();
        }
    }

    /** Completes {@link #engineStopped} once every shard has written its last checkpoint. */
    private void stopRounds() {
        AtomicInteger running = new AtomicInteger(shards.all().size());
        shards.all()
                .forEach(shard -> shard.thread.stopRounds(() -> {
                    if (running.decrementAndGet() == 0) {
                        engineStopped.complete(null);
                    }
                }));
    }

    private void endEngineThreads() {
        shards.engineThreads().forEach(EngineThread::end);
    }

    /** Has the engine record only what every node can follow, and has room for. */
    private void adaptToMembers() {
        int level = context.membership().commonFeatureLevel();
        long stateCapBytes = context.resourceAlarms().stateCapBytes();
        first.thread.withEngine(engine -> {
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
        endEngineThreads();
        engineStopped.complete(null);
        transitions.add(Transition.STOP);
    }

    /**
     * Afterwards, neither the context nor the store leads to the engine's state. A timer or a request may hold those
     * for some seconds more, while a node builds its next state in a heap that has room for only one.
     */
    private void closeAll() {
        endEngineThreads();
        // First, since a thread that waits for the engine's answer could not be joined.
        failRequests.run();
        threads.stopAll();
        shards.engineThreads().forEach(EngineThread::release);
        shards.all().forEach(ShardRuntime::release);
        for (Runnable closer = closers.poll(); closer != null; closer = closers.poll()) {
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
