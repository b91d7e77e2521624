package dev.waypost.engine.session;

import dev.waypost.engine.api.access.Permission;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Output;
import dev.waypost.engine.api.client.ShardEvent;
import dev.waypost.engine.api.fact.ActorRef;
import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.queue.Queue;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One open channel: its consumers, its unacked deliveries, its transaction, and the numbering of its confirms. */
public final class Channel {
    /** What a channel takes on the heap, with a consumer of direct replies. */
    static final int BYTES = 900;

    private final Connection connection;
    private final int number;
    private final long id;
    private final Connection.Login login;
    private final PendingOutputs pendingOutputs;
    private final long uploadStage;
    private final ActorRef actorRef;
    private final Map<String, Subscription> subscriptions = new LinkedHashMap<>();
    private final Map<UnackedSource, Integer> unackedBySource = new LinkedHashMap<>();
    private final UnackedDeliveries unacked;
    private final PrefetchLimits prefetch = new PrefetchLimits();
    private boolean hasChanged;
    private boolean confirming;
    private long publishedCount;
    private long confirmedCount;
    private String lastDeclaredQueue = "";
    private @Nullable Transaction transaction;

    Channel(Connection connection, int number, long id, PendingOutputs pendingOutputs, long uploadStage) {
        this.connection = connection;
        this.number = number;
        this.id = id;
        this.unacked = new UnackedDeliveries(connection.account());
        this.login = connection.login();
        this.pendingOutputs = pendingOutputs;
        this.uploadStage = uploadStage;
        this.actorRef = login.actorRef("");
    }

    public Connection connection() {
        return connection;
    }

    public int number() {
        return number;
    }

    /** See {@link SessionRecorder#newId}. */
    public long id() {
        return id;
    }

    public boolean isOpen() {
        return connection.channel(number) == this;
    }

    /** Call for each of its requests, and for whatever else changes the channel without sending anything. */
    public void markChanged() {
        if (!hasChanged) {
            hasChanged = true;
            connection.recorder().changed(this);
        }
    }

    public void markRecorded() {
        hasChanged = false;
    }

    public Connection.Login login() {
        return login;
    }

    public Permission permission() {
        return connection.permission();
    }

    public ActorRef actorRef() {
        return actorRef;
    }

    public VirtualHost host() {
        return login.host();
    }

    /** The stage that holds the parts of a body until its publish arrives. */
    public long uploadStage() {
        return uploadStage;
    }

    /** By consumer tag. */
    public Map<String, Subscription> subscriptions() {
        return subscriptions;
    }

    public UnackedDeliveries unacked() {
        return unacked;
    }

    /** The counts of this channel's unacked deliveries that belong to no running consumer. */
    public Map<UnackedSource, Integer> unackedBySource() {
        return unackedBySource;
    }

    public void countUnackedFrom(UnackedSource source, int deliveries) {
        if (unackedBySource.merge(source, deliveries, Integer::sum) == 0) {
            unackedBySource.remove(source);
        }
    }

    boolean holdsDeliveries() {
        return unacked.size() > 0
                || (transaction != null && !transaction.pendingAcks().isEmpty());
    }

    /** Takes a delivery back from the client, whose later ack of it is ignored. */
    public void revoke(Delivery delivery) {
        unacked.revoke(delivery);
        if (connection.isMultiplexed()) {
            send(new ShardEvent.Revoked(delivery.tag(), false));
        }
    }

    /** Whether the channel's own limit allows another delivery. A router keeps that limit, and is asked for a loan. */
    boolean hasPrefetchRoom() {
        if (!borrowsPrefetch()) {
            return !prefetch.isChannelFull();
        }
        if (prefetch.startsWanting()) {
            send(new ShardEvent.PrefetchWanted());
        }
        return prefetch.hasLoan();
    }

    /** Whether nothing can be delivered before a router lends room. */
    public boolean needsLoan() {
        return borrowsPrefetch() && !prefetch.hasLoan();
    }

    private boolean borrowsPrefetch() {
        return connection.isMultiplexed() && prefetch.perChannel() > 0;
    }

    public PrefetchLimits prefetch() {
        return prefetch;
    }

    /** Null unless the channel is transactional. */
    public @Nullable Transaction transaction() {
        return transaction;
    }

    public void setTransaction(Transaction next) {
        transaction = next;
    }

    public void rememberDeclared(String queue) {
        lastDeclaredQueue = queue;
    }

    public String lastDeclaredQueue() {
        return lastDeclaredQueue;
    }

    /** An empty name stands for the queue last declared here. */
    public String expandQueueName(String name) {
        if (name.isEmpty() && lastDeclaredQueue.isEmpty()) {
            throw ReplyCode.NOT_FOUND.because("no previously declared queue");
        }
        return name.isEmpty() ? lastDeclaredQueue : name;
    }

    /** Sends an event that answers no request. */
    public void send(Event event) {
        markChanged();
        connection.send(new Output(number, 0, event));
    }

    public boolean isConfirming() {
        return confirming;
    }

    public void startConfirming() {
        confirming = true;
    }

    public long confirmedCount() {
        return confirmedCount;
    }

    /** For a channel that an earlier leader has confirmed so many publishes on. */
    public void resumeConfirming(long count) {
        confirming = true;
        publishedCount = count;
        confirmedCount = count;
    }

    /**
     * Confirms or nacks a publish, if the channel is in confirm mode. A round's confirms are merged into
     * one, which {@link PendingOutputs} holds back until the round's facts are durable.
     */
    public void confirm(boolean accepted) {
        if (!confirming) {
            return;
        }
        if (!accepted) {
            queueConfirms();
            confirmedCount++;
            send(new Event.Nacked(confirmedCount));
        } else if (publishedCount == confirmedCount) {
            pendingOutputs.markHasConfirms(this);
        }
        publishedCount++;
    }

    /** Adds one confirm for the publishes so far to the round's outputs, which are sent once the round is durable. */
    public void queueConfirms() {
        if (confirmedCount < publishedCount) {
            send(new Event.Confirmed(publishedCount, publishedCount - confirmedCount > 1));
            confirmedCount = publishedCount;
        }
    }

    /** A cancelled consumer; or, with a null tag, the channel's gets from one queue. */
    public record UnackedSource(Queue queue, @Nullable String consumerTag) {}
}
