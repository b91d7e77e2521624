package dev.waypost.engine.storage;

import dev.waypost.engine.runtime.DeadlineQueue;
import dev.waypost.engine.runtime.EngineClock;
import java.util.stream.Stream;

/**
 * The timers of one purpose, in a {@link TimingWheel} for each virtual host. Wheels take turns, so a host's
 * burst of timers, or its wait for the disk, holds up no other host.
 */
public final class TimingWheels {
    /** Data folders of release 0.1 have the timers of all hosts in this wheel. */
    private static final long SHARED_WHEEL = 0;

    private final PagedLists<MessageTimer> buckets;
    private final EngineClock clock;
    private final Action action;
    private final DeadlineQueue<Long> nextRuns;
    private Runnable afterRun = () -> {};

    /** Resumes the timers that the buckets already hold. */
    public TimingWheels(PagedLists<MessageTimer> buckets, EngineClock clock, Action action) {
        this.buckets = buckets;
        this.clock = clock;
        this.action = action;
        this.nextRuns = clock.deadlines(this::run);
        buckets.whenLoaded((owner, start) -> wake(TimingWheel.idOf(owner)));
        // After the clock is set back, overdue timers would otherwise wait until it reaches the old time again.
        clock.onSetBack(this::wakeAll);
        clock.addPagedTimers(this::firedUpToMillis);
        wakeAll();
    }

    /** The id of a virtual host's wheel, for callers that know the host by name. */
    public static long idOf(String host) {
        return Integer.toUnsignedLong(host.hashCode()) + 1;
    }

    public void set(long wheelId, MessageTimer timer, boolean durable) {
        nextRuns.bringForward(wheelId, wheel(wheelId).set(timer, durable));
    }

    public void wake(long wheelId) {
        nextRuns.bringForward(wheelId, clock.nowMillis());
    }

    /** In every wheel, each timer that is due before this has fired. */
    public long firedUpToMillis() {
        return firedUpToMillis(buckets);
    }

    /** The start of the earliest bucket of any wheel. */
    public static long firedUpToMillis(PagedLists<MessageTimer> buckets) {
        return buckets.owners().stream()
                .mapToLong(owner -> buckets.sortedKeys(owner).first())
                .min()
                .orElse(TimingWheel.NONE);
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
    public Stream<MessageTimer> upcoming(long wheelId) {
        return wheel(wheelId).upcoming();
    }

    private void wakeAll() {
        buckets.owners().forEach(owner -> wake(TimingWheel.idOf(owner)));
    }

    private void run(long wheelId) {
        long nextMillis = wheel(wheelId).run(action);
        if (nextMillis != TimingWheel.NONE) {
            nextRuns.bringForward(wheelId, nextMillis);
        }
        afterRun.run();
    }

    private TimingWheel wheel(long id) {
        return new TimingWheel(buckets, id, clock);
    }

    public interface Action {
        /** Returns false if it cannot act yet, and then has to {@linkplain TimingWheels#wake wake} the wheel. */
        boolean fire(long wheelId, MessageTimer timer);
    }
}
