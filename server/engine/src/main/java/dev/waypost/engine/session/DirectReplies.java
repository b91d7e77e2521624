package dev.waypost.engine.session;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.metadata.Exchange;
import dev.waypost.engine.metadata.VirtualHost;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gives each channel that consumes {@value #QUEUE} a secret address, and delivers what is published to it. */
public final class DirectReplies {
    public static final String QUEUE = "amq.rabbitmq.reply-to";

    private final NameGenerator nameGenerator;
    private final Map<String, Requester> byAddress = new HashMap<>();
    private final Map<Channel, Requester> byChannel = new HashMap<>();

    public DirectReplies(NameGenerator nameGenerator) {
        this.nameGenerator = nameGenerator;
    }

    /** The reply addresses that a message is published to. */
    public static List<String> addressesOf(Exchange exchange, Message message) {
        List<String> keys = exchange.isDefault() ? message.routingKeys() : List.of();
        return keys.isEmpty() || (keys.size() == 1 && !isAddress(keys.get(0)))
                ? List.of()
                : keys.stream().filter(DirectReplies::isAddress).distinct().toList();
    }

    private static boolean isAddress(String name) {
        return name.startsWith(QUEUE + ".");
    }

    public void subscribe(Channel channel, String tag, boolean autoAck) {
        if (!autoAck) {
            throw Refusal.preconditionFailed("reply consumer cannot acknowledge");
        }
        if (byChannel.containsKey(channel)) {
            throw Refusal.preconditionFailed("reply consumer already set");
        }
        Requester requester = new Requester(channel, tag, nameGenerator.randomTwoPartName(QUEUE + "."));
        byChannel.put(channel, requester);
        byAddress.put(requester.address(), requester);
    }

    public boolean isSubscribed(Channel channel, String tag) {
        Requester requester = byChannel.get(channel);
        return requester != null && requester.tag().equals(tag);
    }

    public void unsubscribe(Channel channel) {
        Requester requester = byChannel.remove(channel);
        if (requester != null) {
            byAddress.remove(requester.address());
        }
    }

    /** What to put in the {@code reply_to} of this channel's requests. */
    public String addressOf(Channel channel) {
        Requester requester = byChannel.get(channel);
        if (requester == null) {
            throw Refusal.preconditionFailed("fast reply consumer does not exist");
        }
        return requester.address();
    }

    public boolean exists(VirtualHost host, String address) {
        return address.equals(QUEUE) || find(host, address) != null;
    }

    public void deliver(VirtualHost host, String address, Message reply) {
        Requester requester = find(host, address);
        if (requester != null) {
            Channel channel = requester.channel();
            channel.send(new Event.Delivered(requester.tag(), channel.unacked().nextTag(), false, reply, 0, 0));
        }
    }

    private @Nullable Requester find(VirtualHost host, String address) {
        Requester requester = byAddress.get(address);
        return requester != null && requester.channel().host() == host ? requester : null;
    }

    private record Requester(Channel channel, String tag, String address) {}
}
