package dev.waypost.engine.lease;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.client.Output;
import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.engine.delivery.DeliveryWiring;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.lease.ClientFacts.ChannelSaved;
import dev.waypost.engine.lease.ClientFacts.ConnectionSaved;
import dev.waypost.engine.lease.ClientFacts.ConsumerSaved;
import dev.waypost.engine.lease.ClientFacts.RequestsApplied;
import dev.waypost.engine.lease.ClientFacts.SavedPrefetch;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.queue.DeliveryHolder;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.session.ActiveConnections;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Connection;
import dev.waypost.engine.session.Delivery;
import dev.waypost.engine.session.Subscription;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongFunction;
import org.agrona.collections.Long2ObjectHashMap;

/**
 * Rebuilds the leased connections on a new leader, from the facts about them. The earlier leader may have been halfway
 * through closing something, so whatever has lost its channel, its queue or its virtual host is removed.
 */
public final class ClientRestorer {
    private final LeaseContext context;
    private final EngineContext engine;
    private final DeliveryWiring delivery;
    private final ClientRegistry clients;
    private final Long2ObjectHashMap<LeasedConnection> connections = new Long2ObjectHashMap<>();
    private final Long2ObjectHashMap<Channel> channels = new Long2ObjectHashMap<>();
    private final Long2ObjectHashMap<Subscription> consumers = new Long2ObjectHashMap<>();
    private final List<Subscription> elected = new ArrayList<>();
    /** The queues of the consumers whose channels were being closed. */
    private final List<Queue> left = new ArrayList<>();

    ClientRestorer(
            LeaseContext context,
            DeliveryWiring delivery,
            ClientRegistry clients,
            ActiveConnections logins,
            LongFunction<NodeSession> nodeOfLease) {
        this.context = context;
        this.engine = context.engine();
        this.delivery = delivery;
        this.clients = clients;
        Set<Long> stages = new HashSet<>();
        clients.connections.values().forEach(saved -> stages.addAll(saved.bodiesBeingSent()));
        clients.channels.values().forEach(saved -> stages.add(saved.uploadStage()));
        engine.staging.retainOnly(stages);

        List<ConnectionSaved> savedConnections = inOrderOfId(clients.connections);
        savedConnections.forEach(saved -> restore(saved, nodeOfLease.apply(saved.leaseId()), logins));
        inOrderOfId(clients.channels).forEach(this::restore);
        inOrderOfId(clients.consumers).forEach(this::restore);
        context.writer().forgetChanges();
        savedConnections.forEach(this::sendWhatIsOwed);
    }

    /** Gives an exclusive queue back to its connection. Returns false if that has gone. */
    public boolean claim(Queue exclusive) {
        LeasedConnection owner = connections.get(exclusive.ownerId());
        if (owner == null || !owner.connection().isLoggedIn()) {
            return false;
        }
        engine.queueAccess.setOwner(exclusive, owner.connection());
        return true;
    }

    /** Gives an unacked message back to its channel. Returns false if that has gone. */
    public boolean claim(Queue queue, QueuedMessage unacked) {
        DeliveryHolder holder = queue.holderOf(unacked);
        Channel channel = holder == null ? null : channels.get(holder.channelId());
        if (holder == null || channel == null) {
            return false;
        }
        Subscription consumer = consumers.get(holder.consumerId());
        delivery.sender.hold(
                channel, new Delivery(holder.tag(), queue, unacked, consumer, engine.clock.steadyMillis()));
        return true;
    }

    /** Call once every unacked message has been offered: a cancelled consumer lasts only as long as it has some. */
    void finish() {
        elected.forEach(consumer -> consumer.consumers().restoreElected(consumer));
        consumers.values().stream().filter(Subscription::isCancelled).forEach(context.writer()::changed);
        left.forEach(engine.queueLifecycle::consumerLeft);
    }

    private void restore(ConnectionSaved saved, NodeSession node, ActiveConnections logins) {
        RequestsApplied applied = clients.applied.get(saved.id());
        LeasedConnection leased = node.add(saved.id(), saved.number(), applied == null ? 0 : applied.count());
        connections.put(saved.id(), leased);
        leased.connection().bodiesBeingSent().addAll(saved.bodiesBeingSent());
        SavedLogin login = saved.login();
        VirtualHost host = login == null ? null : engine.topology.findHost(login.hostId());
        if (login != null && host != null) {
            logins.restore(leased.connection(), login.in(host));
            if (login.isMultiplexed()) {
                leased.connection().markMultiplexed();
                leased.connection().setForwardedMask(-1);
            }
        }
    }

    private void restore(ChannelSaved saved) {
        Connection connection =
                requireNonNull(connections.get(saved.connectionId())).connection();
        if (!connection.isLoggedIn()) {
            engine.staging.release(saved.uploadStage());
            clients.remove(saved.id());
            return;
        }
        Channel channel = connection.addChannel(saved.number(), saved.id(), saved.uploadStage());
        channels.put(saved.id(), channel);
        channel.unacked().resumeAfter(saved.lastTag());
        channel.rememberDeclared(saved.lastDeclaredQueue());
        restore(channel, saved.prefetch());
        if (saved.isConfirming()) {
            channel.resumeConfirming(saved.confirmedCount());
        }
        if (saved.isTransactional()) {
            context.transactions().restore(channel);
        }
        Optional.ofNullable(saved.receiptSecret()).ifPresent(secret -> delivery.receipts.restore(channel, secret));
        Optional.ofNullable(saved.replyConsumer()).ifPresent(consumer -> engine.replies.add(channel, consumer));
    }

    private void restore(Channel channel, SavedPrefetch saved) {
        channel.prefetch().limitEachConsumer(saved.perConsumer());
        channel.prefetch().limitChannel(saved.perChannel());
        if (saved.appliesToRunningConsumers()) {
            channel.prefetch().applyToRunningConsumers();
        }
        if (saved.awaitsConsume()) {
            delivery.prefetchHandler.awaitConsume(channel);
        }
    }

    private void restore(ConsumerSaved saved) {
        Channel channel = channels.get(saved.channelId());
        Queue queue = engine.queues.find(saved.queueId());
        if (channel == null || queue == null) {
            Optional.ofNullable(queue).ifPresent(left::add);
            clients.remove(saved.id());
            return;
        }
        Subscription consumer =
                new Subscription(channel, saved.id(), saved.tag(), engine.consumers.of(queue), saved.options());
        consumers.put(saved.id(), consumer);
        consumer.setPrefetch(saved.prefetch());
        engine.consumers.add(consumer);
        if (saved.isCancelled()) {
            engine.consumers.remove(consumer);
        }
        if (saved.isElected()) {
            elected.add(consumer);
        }
    }

    private void sendWhatIsOwed(ConnectionSaved saved) {
        LeasedConnection leased = requireNonNull(connections.get(saved.id()));
        Output answer = saved.owedAnswer();
        if (answer != null) {
            leased.connection().send(answer);
            leased.owes(null);
        }
        if (saved.login() != null && !leased.connection().isLoggedIn()) {
            leased.refuse(ReplyCode.CONNECTION_FORCED.because("its vhost has been deleted"));
        }
    }

    /** That is the order in which they were opened, which decides who is next among standby consumers. */
    private static <T> List<T> inOrderOfId(Long2ObjectHashMap<T> byId) {
        return byId.keySet().stream()
                .sorted()
                .map(id -> requireNonNull(byId.get(id)))
                .toList();
    }
}
