package dev.waypost.engine.lease;

import dev.waypost.engine.delivery.DeliveryWiring;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.lease.ClientFacts.ChannelSaved;
import dev.waypost.engine.lease.ClientFacts.ConsumerSaved;
import dev.waypost.engine.lease.ClientFacts.SavedPrefetch;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.PrefetchLimits;
import dev.waypost.engine.session.Subscription;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Records the leased connections, channels and consumers that a round has changed. It does so at the round's end, so a
 * channel that has taken a thousand publishes costs one fact.
 */
final class ClientStateWriter {
    private final EngineContext context;
    private final DeliveryWiring delivery;
    private final ClientRegistry clients;
    private final Set<LeasedConnection> connections = new LinkedHashSet<>();
    private final List<Channel> channels = new ArrayList<>();
    private final Set<Subscription> consumers = new LinkedHashSet<>();
    private long lastId;

    ClientStateWriter(EngineContext context, DeliveryWiring delivery, ClientRegistry clients) {
        this.context = context;
        this.delivery = delivery;
        this.clients = clients;
        this.lastId = clients.ids().stream().mapToLong(id -> id).max().orElse(0);
    }

    long newId() {
        return ++lastId;
    }

    void changed(LeasedConnection connection) {
        connections.add(connection);
    }

    void changed(Channel channel) {
        channels.add(channel);
    }

    void changed(Subscription consumer) {
        consumers.add(consumer);
    }

    void endRound() {
        channels.forEach(this::record);
        consumers.forEach(this::record);
        connections.forEach(connection -> connection.endRound(clients));
        forgetChanges();
    }

    /** For objects that have just been restored from their facts. */
    void forgetChanges() {
        channels.forEach(Channel::markRecorded);
        channels.clear();
        consumers.clear();
        connections.clear();
    }

    private void record(Channel channel) {
        if (!channel.isOpen()) {
            clients.remove(channel.id());
            return;
        }
        PrefetchLimits prefetch = channel.prefetch();
        clients.record(new ChannelSaved(
                channel.id(),
                ((LeasedConnection) channel.connection().peer()).id(),
                channel.number(),
                channel.uploadStage(),
                channel.unacked().lastTag(),
                channel.isConfirming(),
                channel.confirmedCount(),
                channel.transaction() != null,
                new SavedPrefetch(
                        prefetch.perConsumer(),
                        prefetch.perChannel(),
                        prefetch.appliesToRunningConsumers(),
                        delivery.prefetchHandler.awaitsConsume(channel)),
                channel.lastDeclaredQueue(),
                delivery.receipts.secretOf(channel),
                context.replies.consumerOn(channel)));
    }

    private void record(Subscription consumer) {
        if (consumer.hasEnded()) {
            clients.remove(consumer.id());
            return;
        }
        clients.record(new ConsumerSaved(
                consumer.id(),
                consumer.channel().id(),
                consumer.tag(),
                consumer.consumers().queue().id(),
                consumer.options(),
                consumer.prefetch(),
                consumer.isCancelled(),
                consumer.consumers().isElected(consumer)));
    }
}
