package dev.waypost.engine.session;

/** A channel's limits on unacked deliveries, as set by {@code basic.qos}. 0 is no limit. */
public final class Prefetch {
    private int perConsumer;
    private int perChannel;
    private int unsettledCount;
    private boolean reachesRunningConsumers;

    /** The limit for a consumer that starts now. */
    public int perConsumer() {
        return perConsumer;
    }

    /** As in RabbitMQ, this lifts the limit on the whole channel. */
    public void limitEachConsumer(int count) {
        perConsumer = count;
        perChannel = 0;
    }

    public void limitChannel(int count) {
        perChannel = count;
    }

    public boolean isChannelFull() {
        return perChannel > 0 && unsettledCount >= perChannel;
    }

    /** Whether this client has shown that it means {@code basic.qos} to apply to running consumers too. */
    public boolean reachesRunningConsumers() {
        return reachesRunningConsumers;
    }

    public void reachRunningConsumers() {
        reachesRunningConsumers = true;
    }

    void count(int deliveries) {
        unsettledCount += deliveries;
    }
}
