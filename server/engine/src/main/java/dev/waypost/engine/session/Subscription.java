package dev.waypost.engine.session;

import dev.waypost.engine.api.argument.ConsumerOptions;
import dev.waypost.engine.api.fact.ActorRef;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ReplyCode;

/** One consumer, as started by {@code basic.consume}. */
public final class Subscription {
    /** What a consumer takes on the heap, beside its tag and its actor for history. Its arguments are not kept. */
    static final int BYTES = 300;

    private final Channel channel;
    private final long id;
    private final String tag;
    private final QueueConsumers consumers;
    private final ConsumerOptions options;
    private final ActorRef actorRef;
    private int prefetch;
    private int unackedCount;
    private int heldElsewhere;
    boolean inRotation;
    private boolean cancelled;
    private boolean isLeaving;

    public Subscription(Channel channel, long id, String tag, QueueConsumers consumers, ConsumerOptions options) {
        this.channel = channel;
        this.id = id;
        this.tag = tag;
        this.consumers = consumers;
        this.options = options;
        this.actorRef = channel.login().actorRef(tag);
        this.prefetch = channel.prefetch().perConsumer();
    }

    public static Refusal tagInUse(String tag) {
        return ReplyCode.NOT_ALLOWED.because("attempt to reuse consumer tag '" + tag + "'");
    }

    /** The tag counts twice, because the actor holds a copy of it along with the connection's name. */
    int heapBytes() {
        return BYTES + 2 * tag.length() + channel.login().origin().label().length();
    }

    public Channel channel() {
        return channel;
    }

    /** See {@link SessionRecorder#newId}. */
    public long id() {
        return id;
    }

    public String tag() {
        return tag;
    }

    public QueueConsumers consumers() {
        return consumers;
    }

    public ConsumerOptions options() {
        return options;
    }

    public boolean isCancelled() {
        return cancelled;
    }

    /** Whether it is cancelled, holds no delivery, and its queue has been auto-deleted if that was due. */
    public boolean hasEnded() {
        return cancelled && unackedCount == 0 && !isLeaving;
    }

    /** It is leaving from when its channel closes until a job has told its queue. */
    void setLeaving(boolean leaving) {
        isLeaving = leaving;
        markChanged();
    }

    public ActorRef actorRef() {
        return actorRef;
    }

    public int prefetch() {
        return prefetch;
    }

    public void setPrefetch(int count) {
        prefetch = count;
        markChanged();
    }

    /** Its deliveries from the shard that its queue has left count against its prefetch too. */
    public void setHeldElsewhere(int count) {
        heldElsewhere = count;
    }

    public boolean holdsSomeElsewhere() {
        return heldElsewhere > 0;
    }

    public int unackedCount() {
        return unackedCount;
    }

    public void countUnacked(int deliveries) {
        unackedCount += deliveries;
        channel.prefetch().count(deliveries);
        if (cancelled) {
            countOnChannel(deliveries);
            if (unackedCount == 0) {
                markChanged();
            }
        }
    }

    /** The consumer's unacked deliveries stay with its channel. */
    void cancel() {
        if (!cancelled) {
            cancelled = true;
            countOnChannel(unackedCount);
            markChanged();
        }
    }

    void markChanged() {
        channel.connection().recorder().changed(this);
    }

    private void countOnChannel(int deliveries) {
        channel.countUnackedFrom(new Channel.UnackedSource(consumers.queue(), tag), deliveries);
    }

    /** Whether its own limit, its channel's and its socket all allow another message. */
    public boolean hasRoom() {
        return (prefetch == 0 || unackedCount + heldElsewhere < prefetch)
                && channel.connection().peer().hasRoom()
                && channel.hasPrefetchRoom();
    }
}
