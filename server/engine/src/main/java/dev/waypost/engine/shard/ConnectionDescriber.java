package dev.waypost.engine.shard;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.ShardEvent;
import dev.waypost.engine.api.shard.ChannelDescription;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Connection;
import dev.waypost.engine.session.Delivery;
import dev.waypost.engine.session.DirectReplies;
import dev.waypost.engine.session.Subscription;
import dev.waypost.engine.session.Transaction;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Hands the state of a connection to the router that takes it over when the first shard is added. */
public record ConnectionDescriber(EngineContext context) {
    public Event describe(Connection connection) {
        connection.markMultiplexed();
        if (!connection.isLoggedIn()) {
            return new ShardEvent.Described(null, 0, 0, List.of());
        }
        Connection.Login login = connection.login();
        return new ShardEvent.Described(
                new Request.Connect(
                        login.user(), login.host().name(), login.wantsCancelNotice(), login.origin(), login.trusted()),
                login.id(),
                connection.bodiesBeingSent().size(),
                connection.channels().stream().map(this::describe).toList());
    }

    private ChannelDescription describe(Channel channel) {
        channel.queueConfirms();
        Map<String, Boolean> consumers = new LinkedHashMap<>();
        for (Subscription consumer : channel.subscriptions().values()) {
            consumers.put(consumer.tag(), consumer.options().autoAck());
            // A consumer that has found its channel full would not ask for a loan.
            consumer.consumers().wake(consumer);
        }
        DirectReplies.ReplyConsumer replies = context.replies.consumerOn(channel);
        if (replies != null) {
            consumers.put(replies.tag(), true);
        }
        Transaction transaction = channel.transaction();
        List<Delivery> unacked = channel.unacked().all();
        return new ChannelDescription(
                channel.number(),
                channel.isConfirming(),
                channel.confirmedCount(),
                transaction != null,
                !context.staging.blobsIn(channel.uploadStage()).isEmpty(),
                channel.prefetch().perConsumer(),
                channel.prefetch().perChannel(),
                channel.lastDeclaredQueue(),
                replies == null ? null : replies.address(),
                replies == null ? null : replies.tag(),
                consumers,
                channel.unacked().lastTag(),
                held(unacked),
                held(transaction == null ? List.of() : transaction.pendingAcks()));
    }

    private static Map<Long, Boolean> held(List<Delivery> deliveries) {
        return deliveries.stream()
                .collect(Collectors.toMap(Delivery::tag, delivery -> delivery.subscription() != null));
    }
}
