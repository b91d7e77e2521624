package dev.waypost.engine.lease;

import dev.waypost.engine.api.budget.MemoryAccount;
import dev.waypost.engine.api.client.ClientPeer;
import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Output;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.Submission;
import dev.waypost.engine.api.link.ToLeader;
import dev.waypost.engine.api.link.ToNode;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.lease.ClientFacts.ConnectionSaved;
import dev.waypost.engine.lease.ClientFacts.RequestsApplied;
import dev.waypost.engine.queue.DeliveryHolder;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Connection;
import dev.waypost.engine.session.Delivery;
import dev.waypost.engine.session.SessionRecorder;
import dev.waypost.engine.session.Subscription;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The engine's side of a connection that a node's connection layer holds. It counts the connection's commands, so that
 * each is applied once; it spends the credit that the node gives; and it has every change recorded for the next leader.
 */
public final class LeasedConnection implements ClientPeer, SessionRecorder {
    private final LeaseContext context;
    private final NodeSession node;
    private final long id;
    private final long number;
    private final MemoryAccount account;
    private final Connection connection;
    private final OutputCollector collector;
    private long receivedCount;
    private long appliedCount;
    private long recordedCount;
    private long creditBytes;
    private @Nullable Output owedAnswer;
    private boolean hasChanged;
    private boolean isDisconnected;

    LeasedConnection(LeaseContext context, NodeSession node, long id, long number, long appliedCount) {
        this.context = context;
        this.node = node;
        this.id = id;
        this.number = number;
        this.receivedCount = appliedCount;
        this.appliedCount = appliedCount;
        this.recordedCount = appliedCount;
        this.collector = new OutputCollector(context.engine().messageStore);
        this.account = context.memory()
                .open(refusal -> context.engine().store.executors().engine().execute(() -> refuse(refusal)));
        this.connection = new Connection(this, this, context.pendingOutputs(), context.engine().staging);
    }

    public Connection connection() {
        return connection;
    }

    long id() {
        return id;
    }

    long number() {
        return number;
    }

    /** The commands that this leader has not had yet, if there are any. */
    Optional<Submission> accept(ToLeader.Requests requests) {
        List<Command> commands = requests.commands();
        long knownCount = receivedCount - requests.earlierCount();
        if (knownCount >= commands.size()) {
            return Optional.empty();
        }
        List<Command> unknown = commands.subList((int) knownCount, commands.size());
        receivedCount += unknown.size();
        account.add(requests.sizeBytes());
        return Optional.of(new Submission(this, unknown, () -> account.add(-requests.sizeBytes())));
    }

    /** Returns whether the connection had no credit before. */
    boolean addCredit(long bytes) {
        boolean hadNone = creditBytes <= 0;
        creditBytes += bytes;
        return hadNone;
    }

    void clearCredit() {
        creditBytes = 0;
    }

    /** Has the node close the connection. Its disconnect then comes in order with its other requests. */
    void refuse(Refusal refusal) {
        connection.send(new Output(0, 0, new Event.Refused(refusal)));
    }

    /** Records what the round has done to this connection, and queues the round's outputs for its node. */
    void endRound(ClientRegistry clients) {
        if (appliedCount > recordedCount || !collector.isEmpty()) {
            for (Iterator<OutputCollector.Group> groups = collector.drain().iterator(); groups.hasNext(); ) {
                OutputCollector.Group group = groups.next();
                // The node forgets a connection once its disconnect is applied, so that has to come last.
                long count = groups.hasNext() ? recordedCount : appliedCount;
                node.queue(new ToNode.Outputs(number, count, group.outputs()), group.messages());
            }
        }
        if (isDisconnected) {
            clients.remove(id);
            node.remove(this);
            account.close();
        } else {
            if (hasChanged) {
                SavedLogin login = connection.isLoggedIn() ? SavedLogin.of(connection) : null;
                clients.record(new ConnectionSaved(
                        id, node.leaseId(), number, login, List.copyOf(connection.bodiesBeingSent()), owedAnswer));
            }
            if (appliedCount > recordedCount) {
                clients.record(new RequestsApplied(id, appliedCount));
            }
        }
        recordedCount = appliedCount;
        hasChanged = false;
    }

    @Override
    public void send(List<Output> outputs) {
        throw new IllegalStateException("the outputs of a leased connection go through its lease");
    }

    @Override
    public boolean hasRoom() {
        return creditBytes > 0 && node.hasRoomFor(this);
    }

    @Override
    public void reserve(Message message) {
        creditBytes -= ToNode.Outputs.creditFor(message);
    }

    /** The node drops the notice if its client does not want it. */
    @Override
    public boolean wantsDuplicateNotice() {
        return true;
    }

    @Override
    public @Nullable String node() {
        return node.hasEnded() ? null : node.lease().saved().node();
    }

    @Override
    public MemoryAccount account() {
        return account;
    }

    @Override
    public long newId() {
        return context.writer().newId();
    }

    @Override
    public void connectionChanged() {
        hasChanged = true;
        context.writer().changed(this);
    }

    @Override
    public void changed(Channel channel) {
        context.writer().changed(channel);
    }

    @Override
    public void changed(Subscription consumer) {
        context.writer().changed(consumer);
    }

    @Override
    public void reserved(Queue exclusive) {
        context.engine().queues.reserve(exclusive, id);
    }

    @Override
    public void delivering(Channel channel, Delivery delivery, Message stored, boolean autoAck) {
        channel.markChanged();
        collector.nextMessageIs(delivery.queued().entry(), stored);
        if (!autoAck) {
            Subscription consumer = delivery.subscription();
            long consumerId = consumer == null ? DeliveryHolder.GET : consumer.id();
            context.engine()
                    .queues
                    .setHolder(
                            delivery.queue(),
                            delivery.queued(),
                            new DeliveryHolder(channel.id(), consumerId, delivery.tag()));
        }
    }

    @Override
    public void addedToTransaction(Channel channel, Request step) {
        context.transactions().add(channel, step);
    }

    @Override
    public void transactionEnded(Channel channel) {
        context.transactions().end(channel);
    }

    @Override
    public void applied(Request request) {
        appliedCount++;
        isDisconnected |= request instanceof Request.Disconnect;
        if (!(request instanceof Request.Settle)) {
            node.hurry();
        }
        context.writer().changed(this);
    }

    @Override
    public void owes(@Nullable Output answer) {
        owedAnswer = answer;
        connectionChanged();
    }

    @Override
    public boolean takes(Output output) {
        if (collector.isEmpty()) {
            context.writer().changed(this);
        }
        node.willQueue(collector.add(output));
        return true;
    }
}
