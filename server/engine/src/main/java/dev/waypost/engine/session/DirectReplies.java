package dev.waypost.engine.session;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.ShardEvent;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.engine.metadata.Exchange;
import dev.waypost.engine.metadata.ShardRegistry;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.storage.Outbox;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Gives each channel that consumes {@value #QUEUE} a secret address, and delivers what is published to it. */
public final class DirectReplies {
    public static final String QUEUE = "amq.rabbitmq.reply-to";

    private final NameGenerator nameGenerator;
    private final ShardRegistry shards;
    private final Outbox outbox;
    private final Map<Channel, ReplyConsumer> consumers = new HashMap<>();
    /** By address. */
    private final Map<String, Channel> channels = new HashMap<>();

    public DirectReplies(NameGenerator nameGenerator, ShardRegistry shards, Outbox outbox) {
        this.shards = shards;
        this.outbox = outbox;
        this.nameGenerator = nameGenerator;
    }

    /** The reply addresses that a message is published to. */
    public static List<String> addressesOf(Exchange exchange, Message message) {
        List<String> keys = exchange.isDefault() ? message.routingKeys() : List.of();
        return keys.isEmpty() || (keys.size() == 1 && !isAddress(keys.get(0)))
                ? List.of()
                : keys.stream().filter(DirectReplies::isAddress).distinct().toList();
    }

    /** The shard that has the consumer of a reply address. */
    public static int shardOf(String address, int shardCount) {
        return Shards.ofName(address.substring(Math.min(address.length(), QUEUE.length() + 1)), shardCount);
    }

    private static boolean isAddress(String name) {
        return name.startsWith(QUEUE + ".");
    }

    public void subscribe(Channel channel, String tag, boolean autoAck) {
        if (!autoAck) {
            throw Refusal.preconditionFailed("reply consumer cannot acknowledge");
        }
        if (consumers.containsKey(channel)) {
            throw Refusal.preconditionFailed("reply consumer already set");
        }
        String address = nameGenerator.randomTwoPartName(QUEUE + ".");
        add(channel, new ReplyConsumer(tag, address));
        if (channel.connection().isMultiplexed()) {
            channel.send(new ShardEvent.ReplyAddress(address));
        }
    }

    /** Starts a consumer, or restores one that an earlier leader started. */
    public void add(Channel channel, ReplyConsumer consumer) {
        consumers.put(channel, consumer);
        channels.put(consumer.address(), channel);
    }

    public @Nullable ReplyConsumer consumerOn(Channel channel) {
        return consumers.get(channel);
    }

    public boolean isSubscribed(Channel channel, String tag) {
        ReplyConsumer consumer = consumers.get(channel);
        return consumer != null && consumer.tag().equals(tag);
    }

    public void unsubscribe(Channel channel) {
        ReplyConsumer consumer = consumers.remove(channel);
        if (consumer != null) {
            channels.remove(consumer.address());
        }
    }

    /** What to put in the {@code reply_to} of this channel's requests. */
    public String addressOf(Channel channel) {
        ReplyConsumer consumer = consumers.get(channel);
        if (consumer == null) {
            throw Refusal.preconditionFailed("fast reply consumer does not exist");
        }
        return consumer.address();
    }

    public boolean exists(VirtualHost host, String address) {
        return address.equals(QUEUE) || find(host, address) != null;
    }

    public void deliver(VirtualHost host, List<String> addresses, Message reply) {
        int otherShards = 0;
        for (String address : addresses) {
            int shard = shardOf(address, shards.count());
            if (shard == shards.own()) {
                deliverHere(host, address, reply);
            } else {
                otherShards |= 1 << shard;
            }
        }
        if (otherShards != 0) {
            Shards.in(otherShards).forEach(shard -> outbox.reply(shard, host.id(), reply));
        }
    }

    /** Does nothing unless the address is that of a consumer on this shard. */
    public void deliverHere(VirtualHost host, String address, Message reply) {
        Channel channel = find(host, address);
        if (channel != null) {
            String tag = Objects.requireNonNull(consumers.get(channel)).tag();
            channel.send(new Event.Delivered(tag, channel.unacked().nextTag(), false, reply, 0, 0));
        }
    }

    private @Nullable Channel find(VirtualHost host, String address) {
        Channel channel = channels.get(address);
        return channel != null && channel.host() == host ? channel : null;
    }

    public record ReplyConsumer(String tag, String address) {}
}
