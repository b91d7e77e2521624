package dev.waypost.engine.delivery;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Delivery;
import dev.waypost.engine.session.NameGenerator;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Issues the receipts by which a control message names a delivery: a secret of the channel, and the delivery tag. A
 * receipt is valid until its delivery is settled.
 */
public final class DeliveryReceipts {
    /** In a cluster, the HTTP gateway adds the node that holds the lease. */
    private static final Pattern RECEIPT = Pattern.compile("([^@]+)\\.(\\d{1,18})(@.+)?");

    private final NameGenerator nameGenerator;
    private final Map<Channel, String> secrets = new HashMap<>();
    private final Map<String, Channel> channels = new HashMap<>();

    DeliveryReceipts(NameGenerator nameGenerator) {
        this.nameGenerator = nameGenerator;
    }

    /** Runs the action on the delivery that the receipt names. Does nothing if the receipt is stale. */
    public void withDelivery(VirtualHost host, String receipt, BiConsumer<Channel, Delivery> action) {
        var parts = RECEIPT.matcher(receipt);
        Channel channel = parts.matches() ? channels.get(parts.group(1)) : null;
        if (channel != null && channel.host() == host) {
            Delivery delivery = channel.unacked().find(Long.parseLong(parts.group(2)));
            if (delivery != null) {
                action.accept(channel, delivery);
            }
        }
    }

    /** Null until the channel has been given a receipt. */
    public @Nullable String secretOf(Channel channel) {
        return secrets.get(channel);
    }

    /** Makes the receipts of an earlier leader valid again. */
    public void restore(Channel channel, String secret) {
        secrets.put(channel, secret);
        channels.put(secret, channel);
    }

    public void removeChannel(Channel channel) {
        channels.remove(secrets.remove(channel));
    }

    /** Returns the message with the receipt for this delivery in its headers. */
    Message attach(Message message, Channel channel, long deliveryTag) {
        String secret = secrets.computeIfAbsent(channel, unused -> nameGenerator.randomName(""));
        channels.put(secret, channel);
        return message.withHeaders(message.headers().with(Event.RECEIPT_HEADER, secret + "." + deliveryTag));
    }
}
