package dev.waypost.broker;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.Engine;
import dev.waypost.engine.api.RoundRunner;
import java.util.Optional;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The thread that owns the engine. It loops: the queued tasks, then one round, then sleep if there is no work. */
final class EngineThread implements Executor {
    /** A short limit, since the wall clock can be set while the thread sleeps. */
    private static final long MAX_SLEEP_MILLIS = 1000;

    private static final int MAX_TASKS_PER_ROUND = 4096;

    private final String job;
    private final ConcurrentLinkedQueue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private volatile @Nullable Thread thread;
    private final AtomicLong clockLeadMillis = new AtomicLong();
    private volatile boolean ended;
    private @Nullable RoundRunner runner;

    EngineThread(String job) {
        this.job = job;
    }

    /** Starts the thread. Tasks that were queued before now run first. */
    void start(RoundRunner toRun, BrokerThreads threads) {
        runner = toRun;
        Thread owner = threads.newThread(job, this::run);
        thread = owner;
        owner.start();
    }

    @Override
    public void execute(Runnable task) {
        if (!ended) {
            tasks.add(task);
            LockSupport.unpark(thread);
        }
    }

    /** Queues a task that needs the engine, which only a leader has. */
    void withEngine(Consumer<Engine> task) {
        execute(() -> task.accept((Engine) requireNonNull(runner)));
    }

    /** For a task of this thread. Empty on a follower. */
    Optional<Engine> engine() {
        return runner instanceof Engine engine ? Optional.of(engine) : Optional.empty();
    }

    /** For tests: moves the engine's clock ahead of the system's. */
    void advanceClock(long millis) {
        clockLeadMillis.addAndGet(millis);
        LockSupport.unpark(thread);
    }

    long clockLeadMillis() {
        return clockLeadMillis.get();
    }

    void stopRounds(Runnable whenDurable) {
        execute(() -> requireNonNull(runner).stop(whenDurable));
    }

    /** Ends the thread after the tasks queued so far. The caller then owns the state until the next {@link #start}. */
    void pause() {
        Thread owner = thread;
        if (owner != null) {
            execute(() -> runner = null);
            BrokerThreads.join(owner);
        }
    }

    void end() {
        ended = true;
        LockSupport.unpark(thread);
    }

    /** Lets go of the engine. Call it once the thread has ended. */
    void release() {
        runner = null;
        tasks.clear();
    }

    private void run() {
        ClockJumpDetector jumpDetector = new ClockJumpDetector(System.currentTimeMillis(), System::nanoTime);
        while (!ended) {
            for (int i = 0; i < MAX_TASKS_PER_ROUND && !tasks.isEmpty(); i++) {
                tasks.remove().run();
            }
            if (runner == null) {
                return;
            }
            long wallMillis = System.currentTimeMillis();
            long nowMillis = wallMillis + clockLeadMillis.get();
            long jumpMillis = jumpDetector.check(wallMillis);
            if (jumpMillis != 0) {
                runner.clockJumped(jumpMillis);
            }
            long sleepMillis = Math.min(runner.runRound(nowMillis) - nowMillis, MAX_SLEEP_MILLIS);
            if (sleepMillis > 0 && tasks.isEmpty() && !ended) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(sleepMillis));
            }
        }
    }
}
