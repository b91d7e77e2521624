package dev.waypost.engine.runtime;

import dev.waypost.engine.api.message.Delay;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** The engine's time, which is set at the start of each round, and the in-memory deadlines that it drives. */
public final class EngineClock {
    private final List<DeadlineQueue<?>> all = new ArrayList<>();
    private final List<DeadlineQueue<?>> steady = new ArrayList<>();
    private final List<Runnable> setBackListeners = new ArrayList<>();
    private final List<LongSupplier> pagedTimers = new ArrayList<>();
    private final DeadlineQueue<EngineClock> nextRound = deadlines(clock -> {});
    private final BooleanSupplier turnIsOver;
    private final Runnable beginTurn;
    private long nowMillis;
    private long jumpedMillis;

    public EngineClock(Runnable beginTurn, BooleanSupplier turnIsOver) {
        this.beginTurn = beginTurn;
        this.turnIsOver = turnIsOver;
    }

    /** A clock whose turns never end, for offline work that keeps no client waiting. */
    public EngineClock() {
        this(() -> {}, () -> false);
    }

    /** Whether work that has fallen due should leave its rest for the next round. */
    public boolean isTurnOver() {
        return turnIsOver.getAsBoolean();
    }

    public long nowMillis() {
        return nowMillis;
    }

    /** Monotonic time, which ignores steps of the wall clock. Never stored: it means nothing to another engine. */
    public long steadyMillis() {
        return nowMillis - jumpedMillis;
    }

    /** Reports a step of the wall clock: this much of the next change of time has not really passed. */
    public void clockJumped(long byMillis) {
        jumpedMillis += byMillis;
    }

    /** The first time at which so many milliseconds have surely passed: the current millisecond may be nearly over. */
    public long after(long millis) {
        return millis > 0 ? nowMillis + millis + 1 : nowMillis;
    }

    /** When a delay that starts now ends. */
    public long endOf(Delay delay) {
        return Math.max(after(delay.afterMillis()), delay.atMillis());
    }

    public void setTime(long millis) {
        boolean setBack = millis < nowMillis;
        nowMillis = millis;
        if (setBack) {
            setBackListeners.forEach(Runnable::run);
        }
    }

    public void onSetBack(Runnable listener) {
        setBackListeners.add(listener);
    }

    public <K> DeadlineQueue<K> deadlines(Consumer<K> whenDue) {
        DeadlineQueue<K> deadlines = new DeadlineQueue<>(whenDue);
        all.add(deadlines);
        return deadlines;
    }

    /** Makes another round follow at once, for a request that waits for what this round has changed. */
    public void requestRound() {
        nextRound.makeDue(this);
    }

    /** Deadlines in {@link #steadyMillis}. */
    public <K> DeadlineQueue<K> steadyDeadlines(Consumer<K> whenDue) {
        DeadlineQueue<K> deadlines = new DeadlineQueue<>(whenDue);
        steady.add(deadlines);
        return deadlines;
    }

    /** Each purpose has a turn of its own, so a burst of expiries does not hold up the delays. */
    public void runDue() {
        // Timeouts come first, so that a message that falls due does not go to a consumer whose time is up.
        for (DeadlineQueue<?> deadlines : steady) {
            runTurn(deadlines, steadyMillis());
        }
        for (DeadlineQueue<?> deadlines : all) {
            runTurn(deadlines, nowMillis);
        }
    }

    /** {@code Long.MAX_VALUE} if nothing waits. */
    public long nextDueAtMillis() {
        long next = Long.MAX_VALUE;
        for (DeadlineQueue<?> deadlines : all) {
            next = Math.min(next, deadlines.nextDueAtMillis());
        }
        for (DeadlineQueue<?> deadlines : steady) {
            long dueAtMillis = deadlines.nextDueAtMillis();
            if (dueAtMillis != Long.MAX_VALUE) {
                next = Math.min(next, dueAtMillis + jumpedMillis);
            }
        }
        return next;
    }

    /**
     * Registers durable timers, which have no deadline here while they wait for the disk. The supplier gives their
     * earliest due time.
     */
    public void addPagedTimers(LongSupplier earliestMillis) {
        pagedTimers.add(earliestMillis);
    }

    /** Everything due before this time has been done. Slower to compute than {@link #nextDueAtMillis}. */
    public long doneUpToMillis() {
        return pagedTimers.stream().mapToLong(LongSupplier::getAsLong).reduce(nextDueAtMillis(), Math::min);
    }

    private void runTurn(DeadlineQueue<?> deadlines, long millis) {
        if (deadlines.nextDueAtMillis() <= millis) {
            beginTurn.run();
            deadlines.runDue(millis, turnIsOver);
        }
    }
}
