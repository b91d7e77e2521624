package dev.waypost.engine.api.budget;

import org.agrona.collections.Object2IntCounterMap;

/** A counting semaphore of which no virtual host gets more than its {@link FairShare}. Usable from any thread. */
public final class FairShareSlots {
    private final int limit;
    private final Object2IntCounterMap<String> takenByHost = new Object2IntCounterMap<>(0);
    private int taken;

    public FairShareSlots(int limit) {
        this.limit = limit;
    }

    public synchronized boolean tryTake(String host) {
        boolean allowed = taken < limit && FairShare.allows(limit, taken, takenByHost.get(host), 0);
        if (allowed) {
            taken++;
            takenByHost.incrementAndGet(host);
        }
        return allowed;
    }

    public synchronized void release(String host) {
        taken--;
        takenByHost.decrementAndGet(host);
    }
}
