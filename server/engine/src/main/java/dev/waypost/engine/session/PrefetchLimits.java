package dev.waypost.engine.session;

/** A channel's limits on unacked deliveries, as set by {@code basic.qos}. 0 is no limit. */
public final class PrefetchLimits {
    private int perConsumer;
    private int perChannel;
    private int unackedCount;
    private int lentCount;
    private boolean wantsLoan;
    private boolean appliesToRunningConsumers;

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

    public int perChannel() {
        return perChannel;
    }

    public boolean isChannelFull() {
        return perChannel > 0 && unackedCount >= perChannel;
    }

    /** Whether this client has shown that it means {@code basic.qos} to apply to running consumers too. */
    public boolean appliesToRunningConsumers() {
        return appliesToRunningConsumers;
    }

    public void applyToRunningConsumers() {
        appliesToRunningConsumers = true;
    }

    /** See {@link ShardRequest.LendPrefetch}. */
    public void lend(int count) {
        lentCount = count;
        wantsLoan = false;
    }

    public void endLoan() {
        lentCount = 0;
    }

    boolean hasLoan() {
        return lentCount > 0;
    }

    /** True once between two loans, if nothing is left of the last. */
    boolean startsWanting() {
        boolean starts = !hasLoan() && !wantsLoan;
        wantsLoan |= starts;
        return starts;
    }

    void count(int deliveries) {
        if (lentCount > 0 && deliveries > 0) {
            lentCount -= deliveries;
        }
        unackedCount += deliveries;
    }
}
