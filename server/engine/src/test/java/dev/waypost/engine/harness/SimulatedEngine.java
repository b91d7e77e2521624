package dev.waypost.engine.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.ComparableState;
import dev.waypost.engine.DurableState;
import dev.waypost.engine.StandbyEngine;
import dev.waypost.engine.admin.AdminOperations;
import dev.waypost.engine.api.Engine;
import dev.waypost.engine.api.EngineLimits;
import dev.waypost.engine.api.RoundRunner;
import dev.waypost.engine.api.budget.WorkMemory;
import dev.waypost.engine.api.client.ConnectionOrigin;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.Submission;
import dev.waypost.engine.api.link.PromotionOptions;
import dev.waypost.engine.api.link.ShardLinks;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.store.Store;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.checkpoint.Retention;
import dev.waypost.store.simulated.SimulatedDisk;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/** One broker's real engine and store, on a simulated disk, clock and threads. It runs only when a test steps it. */
public final class SimulatedEngine implements SimulatedDeployment {
    public static final String HOST = "/";
    public static final Request.Connect LOGIN =
            new Request.Connect("guest", HOST, true, ConnectionOrigin.inProcess("test", "client"), true);
    public static final long START_MILLIS = 1_700_000_000_000L;

    /** So small that a few messages roll segments, leave memory and cause checkpoints. No history is kept. */
    public static final StoreSettings TINY = new StoreSettings(new Retention(0, 0), 4096, 16_384, 1024, 2048, 16, 1, 0);

    private static final int STEPS_PER_SYNCED_MARK = 16;

    private final SimulatedDisk disk;
    private final StoreSettings settings;
    private final RandomGenerator random;
    private final SimulatedNanoClock nanoClock;
    private EngineLimits limits = EngineLimits.DEFAULT;
    private ShardLinks links = ShardLinks.NONE;
    private boolean marksSynced = true;
    private long nowMillis;
    private SimulatedThreads threads;
    private Store store;
    private StandbyEngine standby;
    private Engine engine;
    private long largestRoundBytes;

    /** A broker that has yet to {@link #start}. */
    public SimulatedEngine(SimulatedDisk disk, StoreSettings settings, long seed, long nowMillis) {
        this.disk = disk;
        this.settings = settings;
        this.random = new SplittableRandom(seed);
        this.nanoClock = new SimulatedNanoClock(random.nextLong());
        this.nowMillis = nowMillis;
    }

    /** A broker on an empty disk that has yet to {@link #start}. */
    public static SimulatedEngine onEmptyDisk(StoreSettings settings, long seed) {
        return new SimulatedEngine(new SimulatedDisk(~seed), settings, seed, START_MILLIS);
    }

    /** From the next start on. */
    void linkWith(ShardLinks shards) {
        links = shards;
    }

    /** Leaves recovery without the file that tells it how far the journal was synced. */
    public void neverMarkSynced() {
        marksSynced = false;
    }

    /** A running broker on an empty disk. */
    public static SimulatedEngine started() {
        SimulatedEngine broker = new SimulatedEngine(new SimulatedDisk(0), TINY, 0, START_MILLIS);
        broker.start();
        return broker;
    }

    /** Recovers from the disk. Earlier clients are disconnected. */
    @Override
    public void start() {
        start(PromotionOptions.restart(links));
    }

    /** Stops between two rounds, and has a new engine take over the nodes' clients as a new leader would. */
    public void changeLeader() {
        stop();
        start(new PromotionOptions(true, new WorkMemory(Long.MAX_VALUE)));
    }

    public void onEngine(Consumer<Engine> task) {
        Engine running = engine;
        threads.runOnEngine(() -> task.accept(running));
    }

    private void start(PromotionOptions succession) {
        disk.whileBusy(() -> {});
        threads = new SimulatedThreads(random.nextLong(), this::nowMillis);
        store = new Store(disk, settings, threads.executors(), random, nowMillis);
        standby = new StandbyEngine(store);
        engine = standby.promote(succession, limits, random, nanoClock, nowMillis);
        if (Shards.ofAddress(store.journal().endAddress()) == Shards.METADATA) {
            engine.ensureVirtualHost(HOST);
        }
        threads.start(new MeasuredRounds());
        disk.whileBusy(threads::interleave);
    }

    @Override
    public SimulatedNanoClock nanoClock() {
        return nanoClock;
    }

    /** Stops cleanly, with a last checkpoint. */
    @Override
    public void stop() {
        AtomicBoolean stopped = new AtomicBoolean();
        threads.runOnEngine(() -> engine.stop(() -> stopped.set(true)));
        runUntilIdle();
        assertThat(stopped).as("the last checkpoint is durable").isTrue();
        store.close();
    }

    public void restart() {
        stop();
        start();
    }

    public void restartWith(EngineLimits changed) {
        limits = changed;
        restart();
    }

    /** The most that one round has added to the journal since the last call. */
    public long takeLargestRoundBytes() {
        long largest = largestRoundBytes;
        largestRoundBytes = 0;
        return largest;
    }

    /** Connects to a virtual host, which is created if need be. */
    public TestClient connectTo(String host) {
        ask(admin -> admin.hosts().create(host));
        return connect(new Request.Connect(LOGIN.user(), host, true, LOGIN.origin(), true));
    }

    /** Cuts the power, which loses everything that was not synced, and starts again. */
    public void crash() {
        disk.crash(0);
        start();
    }

    @Override
    public void takeDown(boolean cutsPower) {
        if (cutsPower) {
            disk.crash();
        } else {
            disk.kill();
        }
    }

    @Override
    public void failAfter(int changes) {
        disk.failAfter(changes);
    }

    @Override
    public void submit(Submission submission) {
        threads.runOnEngine(() -> engine.submit(submission));
    }

    public TestClient connect(Request.Connect login) {
        return new TestClient(this, login);
    }

    /** The requests are submitted together with the login, before the broker has gone idle. */
    public TestClient connectSending(List<Request> requests) {
        return new TestClient(this, requests);
    }

    /** Runs an operator's request, and returns its answer or throws its refusal. */
    public <T> T ask(Function<? super AdminOperations, T> work) {
        return ask(work, this);
    }

    <T> T ask(Function<? super AdminOperations, T> work, SimulatedDeployment all) {
        CompletableFuture<T> answer = new CompletableFuture<>();
        threads.runOnEngine(() -> engine.ask(admin -> work.apply((AdminOperations) admin), answer));
        all.runUntilIdle();
        assertThat(answer).isDone();
        try {
            return answer.join();
        } catch (CompletionException refused) {
            throw (Refusal) refused.getCause();
        }
    }

    DurableState state() {
        return ComparableState.stateOf(standby);
    }

    @Override
    public Store store() {
        return store;
    }

    @Override
    public boolean step() {
        if (marksSynced && random.nextInt(STEPS_PER_SYNCED_MARK) == 0) {
            store.saveSyncedAddress();
        }
        return threads.step();
    }

    @Override
    public void runUntilIdle() {
        threads.runUntilIdle();
    }

    /** Moves the clock, backwards too, and runs everything that is then due. */
    public void advance(Duration time) {
        setClock(nowMillis + time.toMillis());
        runUntilIdle();
    }

    /** Sets the wall clock while no time passes. */
    public void jumpClock(Duration by) {
        runUntilIdle();
        engine.clockJumped(by.toMillis());
        advance(by);
    }

    public void advanceMillis(long millis) {
        advance(Duration.ofMillis(millis));
    }

    @Override
    public void setClock(long millis) {
        nowMillis = millis;
        threads.runRoundIfDue();
    }

    @Override
    public void setDiskShortfall(long bytes) {
        threads.runOnEngine(() -> store.checkpointer().setShortfall(bytes));
    }

    @Override
    public long nowMillis() {
        return nowMillis;
    }

    @Override
    public SimulatedDisk disk() {
        return disk;
    }

    @Override
    public void observe(BiConsumer<SimulatedDisk.Access, String> observer) {
        disk.observe(observer);
    }

    private final class MeasuredRounds implements RoundRunner {
        @Override
        public long runRound(long nowMillis) {
            long before = store.journal().endAddress();
            long nextMillis = engine.runRound(nowMillis);
            largestRoundBytes = Math.max(largestRoundBytes, store.journal().endAddress() - before);
            return nextMillis;
        }

        @Override
        public void stop(Runnable whenDurable) {
            engine.stop(whenDurable);
        }
    }
}
