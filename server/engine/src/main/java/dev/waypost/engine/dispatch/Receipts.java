package dev.waypost.engine.dispatch;

import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Delivery;
import dev.waypost.engine.session.Names;
import dev.waypost.engine.topology.VirtualHost;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;

/**
 * Issues the receipts by which a control message names a delivery: a secret of the channel, and the delivery tag. A
 * receipt is valid until its delivery is settled.
 */
public final class Receipts {
    public static final String HEADER = "x-receipt";

    private static final Pattern RECEIPT = Pattern.compile("(.+)\\.(\\d{1,18})");

    private final Names names;
    private final Map<Channel, String> secrets = new HashMap<>();
    private final Map<String, Channel> channels = new HashMap<>();

    public Receipts(Names names) {
        this.names = names;
    }

    /** Runs the action on the delivery that the receipt names. Does nothing if the receipt is stale. */
    public void redeem(VirtualHost host, String receipt, BiConsumer<Channel, Delivery> action) {
        var parts = RECEIPT.matcher(receipt);
        Channel channel = parts.matches() ? channels.get(parts.group(1)) : null;
        if (channel != null && channel.host() == host) {
            Delivery delivery = channel.unsettled().find(Long.parseLong(parts.group(2)));
            if (delivery != null) {
                action.accept(channel, delivery);
            }
        }
    }

    public void forget(Channel channel) {
        channels.remove(secrets.remove(channel));
    }

    String issue(Channel channel, long deliveryTag) {
        String secret = secrets.computeIfAbsent(channel, unused -> names.unguessable(""));
        channels.put(secret, channel);
        return secret + "." + deliveryTag;
    }
}
