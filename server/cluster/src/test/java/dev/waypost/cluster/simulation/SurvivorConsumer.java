package dev.waypost.cluster.simulation;

import static dev.waypost.engine.simulation.Invariant.A_STANDBY_WAITS_FOR_THE_FORMER_CONSUMER;
import static dev.waypost.engine.simulation.Invariant.THE_PREFETCH_LIMIT_HOLDS;

import dev.waypost.engine.api.client.Request;

/** A consumer as its client knows it. The client has settled a delivery before the broker has, so never holds more. */
final class SurvivorConsumer {
    final SurvivorChannel channel;
    final String tag;
    final MessageLedger.Destination queue;
    final boolean autoAck;

    private final int prefetch;
    private int heldCount;
    private boolean isCancelled;

    SurvivorConsumer(
            SurvivorChannel channel, String tag, MessageLedger.Destination queue, boolean autoAck, int prefetch) {
        this.channel = channel;
        this.tag = tag;
        this.queue = queue;
        this.autoAck = autoAck;
        this.prefetch = prefetch;
    }

    boolean isRunning() {
        return !isCancelled && !channel.isGone();
    }

    boolean holdsDeliveries() {
        return heldCount > 0 && !channel.isGone();
    }

    boolean hasRoom() {
        return prefetch == 0 || heldCount < prefetch;
    }

    void cancel() {
        isCancelled = true;
        channel.call(new Request.Cancel(tag));
    }

    void hold() {
        THE_PREFETCH_LIMIT_HOLDS.check(hasRoom(), "more than " + prefetch + " for", tag);
        heldCount++;
    }

    void release() {
        heldCount--;
    }

    /** Another consumer of its single-active queue has been given a message. */
    void checkHasGivenWay() {
        A_STANDBY_WAITS_FOR_THE_FORMER_CONSUMER.check(!isRunning() && !holdsDeliveries(), "not for", tag);
    }
}
