package dev.waypost.engine.session;

import dev.waypost.engine.chronicle.Signature;
import dev.waypost.engine.setting.ConsumerTimeout;

/** One consumer, as started by {@code basic.consume}. */
public final class Subscription {
    /** What a consumer takes on the heap, beside its tag and its signature. Its arguments are not kept. */
    static final int BYTES = 300;

    private final Channel channel;
    private final String tag;
    private final Audience audience;
    private final Options options;
    private final Signature signature;
    private int prefetch;
    private int unsettledCount;
    boolean inRotation;
    private boolean cancelled;

    public Subscription(Channel channel, String tag, Audience audience, Options options) {
        this.channel = channel;
        this.tag = tag;
        this.audience = audience;
        this.options = options;
        this.signature = channel.login().signature(tag);
        this.prefetch = channel.prefetch().perConsumer();
    }

    /** The tag counts twice, because the signature holds a copy of it along with the connection's name. */
    int heapBytes() {
        return BYTES + 2 * tag.length() + channel.login().origin().label().length();
    }

    public Channel channel() {
        return channel;
    }

    public String tag() {
        return tag;
    }

    public Audience audience() {
        return audience;
    }

    public Options options() {
        return options;
    }

    public boolean isCancelled() {
        return cancelled;
    }

    public Signature signature() {
        return signature;
    }

    public int prefetch() {
        return prefetch;
    }

    public void setPrefetch(int count) {
        prefetch = count;
    }

    public int unsettledCount() {
        return unsettledCount;
    }

    public void countUnsettled(int deliveries) {
        unsettledCount += deliveries;
        channel.prefetch().count(deliveries);
        if (cancelled) {
            countAsHeld(deliveries);
        }
    }

    /** The consumer's unacked deliveries stay with its channel. */
    void cancel() {
        if (!cancelled) {
            cancelled = true;
            countAsHeld(unsettledCount);
        }
    }

    private void countAsHeld(int deliveries) {
        channel.countHeld(new Channel.Holder(audience.queue(), tag), deliveries);
    }

    /** Whether its own limit, its channel's and its socket all allow another message. */
    public boolean hasRoom() {
        return (prefetch == 0 || unsettledCount < prefetch)
                && !channel.prefetch().isChannelFull()
                && channel.connection().peer().hasRoom();
    }

    public record Options(
            boolean autoAck, boolean exclusive, long priority, ConsumerTimeout timeout, boolean receipts) {}
}
