package dev.waypost.engine.timer;

import dev.waypost.engine.clock.Deadlines;
import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.list.PagedLists;
import java.util.stream.Stream;

/**
 * The timers of one purpose, in a {@link Wheel} for each virtual host. Wheels take turns, so a host's burst of timers, or
 * its wait for the disk, holds up no other host.
 */
public final class Wheels {
    /** Data folders of release 0.1 have the timers of all hosts in this wheel. */
    private static final long SHARED_WHEEL = 0;

    private final PagedLists<Timer> buckets;
    private final Schedule schedule;
    private final Wheel.Action action;
    private final Deadlines<Long> nextRuns;
    private Runnable afterRun = () -> {};

    /** Resumes the timers that the buckets already hold. */
    public Wheels(PagedLists<Timer> buckets, Schedule schedule, Wheel.Action action) {
        this.buckets = buckets;
        this.schedule = schedule;
        this.action = action;
        this.nextRuns = schedule.deadlines(this::run);
        buckets.whenLoaded((owner, start) -> wake(Wheel.idOf(owner)));
        // After the clock is set back, overdue timers would otherwise wait until it reaches the old time again.
        schedule.onSetBack(this::wakeAll);
        schedule.addPagedTimers(this::firedUpToMillis);
        wakeAll();
    }

    /** The id of a virtual host's wheel, for callers that know the host by name. */
    public static long idOf(String host) {
        return Integer.toUnsignedLong(host.hashCode()) + 1;
    }

    public void set(long wheelId, Timer timer, boolean durable) {
        nextRuns.bringForward(wheelId, wheel(wheelId).set(timer, durable));
    }

    public void wake(long wheelId) {
        nextRuns.bringForward(wheelId, schedule.nowMillis());
    }

    /** In every wheel, each timer that is due before this has fired. */
    public long firedUpToMillis() {
        return Wheel.firedUpToMillis(buckets);
    }

    /** Whether a timer whose time has passed is still to fire. */
    public boolean isBehind(long wheelId) {
        return wheel(wheelId).isBehind() || wheel(SHARED_WHEEL).isBehind();
    }

    /** The listener is called after each turn of a wheel. */
    public void afterEachRun(Runnable listener) {
        afterRun = listener;
    }

    /** The timers of the near future in order, as far as they are in memory. */
    public Stream<Timer> upcoming(long wheelId) {
        return wheel(wheelId).upcoming();
    }

    private void wakeAll() {
        buckets.owners().forEach(owner -> wake(Wheel.idOf(owner)));
    }

    private void run(long wheelId) {
        long nextMillis = wheel(wheelId).run(action);
        if (nextMillis != Wheel.NONE) {
            nextRuns.bringForward(wheelId, nextMillis);
        }
        afterRun.run();
    }

    private Wheel wheel(long id) {
        return new Wheel(buckets, id, schedule);
    }
}
