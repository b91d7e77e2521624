package dev.waypost.engine.session;

import dev.waypost.engine.access.Permission;
import dev.waypost.engine.chronicle.Signature;
import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Output;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.refusal.ReplyCode;
import dev.waypost.engine.topology.VirtualHost;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One open channel: its consumers, its unacked deliveries, its transaction, and the numbering of its confirms. */
public final class Channel {
    /** What a channel takes on the heap, with a consumer of direct replies. */
    static final int BYTES = 900;

    private final Connection connection;
    private final int number;
    private final Connection.Login login;
    private final Outgoing outgoing;
    private final long uploadStage;
    private final Signature signature;
    private final Map<String, Subscription> subscriptions = new LinkedHashMap<>();
    private final Map<Holder, Integer> heldCounts = new LinkedHashMap<>();
    private final Unsettled unsettled;
    private final Prefetch prefetch = new Prefetch();
    private boolean confirming;
    private long publishedCount;
    private long announcedCount;
    private String lastDeclaredQueue = "";
    private @Nullable Transaction transaction;

    Channel(Connection connection, int number, Connection.Login login, Outgoing outgoing, long uploadStage) {
        this.connection = connection;
        this.number = number;
        this.unsettled = new Unsettled(connection.account());
        this.login = login;
        this.outgoing = outgoing;
        this.uploadStage = uploadStage;
        this.signature = login.signature("");
    }

    public Connection connection() {
        return connection;
    }

    public int number() {
        return number;
    }

    public Connection.Login login() {
        return login;
    }

    public Permission permission() {
        return connection.permission();
    }

    public Signature signature() {
        return signature;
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

    public Unsettled unsettled() {
        return unsettled;
    }

    /** The counts of this channel's unacked deliveries that belong to no running consumer. */
    public Map<Holder, Integer> heldCounts() {
        return heldCounts;
    }

    public void countHeld(Holder holder, int deliveries) {
        if (heldCounts.merge(holder, deliveries, Integer::sum) == 0) {
            heldCounts.remove(holder);
        }
    }

    boolean holdsDeliveries() {
        return unsettled.size() > 0
                || (transaction != null && !transaction.held().isEmpty());
    }

    public Prefetch prefetch() {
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

    /** An empty name stands for the queue last declared here. */
    public String expandQueueName(String name) {
        if (name.isEmpty() && lastDeclaredQueue.isEmpty()) {
            throw ReplyCode.NOT_FOUND.because("no previously declared queue");
        }
        return name.isEmpty() ? lastDeclaredQueue : name;
    }

    /** Sends an event that answers no request. */
    public void send(Event event) {
        connection.send(new Output(number, 0, event));
    }

    public boolean isConfirming() {
        return confirming;
    }

    public void startConfirming() {
        confirming = true;
    }

    /**
     * Confirms or nacks a publish, if the channel is in confirm mode. A round's confirms are merged into
     * one, which {@link Outgoing} holds back until the round's facts are durable.
     */
    public void confirm(boolean accepted) {
        if (!confirming) {
            return;
        }
        if (!accepted) {
            announceConfirms();
            announcedCount++;
            send(new Event.Nacked(announcedCount));
        } else if (publishedCount == announcedCount) {
            outgoing.hasConfirms(this);
        }
        publishedCount++;
    }

    public void announceConfirms() {
        if (announcedCount < publishedCount) {
            send(new Event.Confirmed(publishedCount, publishedCount - announcedCount > 1));
            announcedCount = publishedCount;
        }
    }

    /** A cancelled consumer; or, with a null tag, the channel's gets from one queue. */
    public record Holder(Queue queue, @Nullable String consumerTag) {}
}
