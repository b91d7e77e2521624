package dev.waypost.bus.internal.transport.amqp;

import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import dev.waypost.bus.internal.transport.Headers;
import dev.waypost.bus.internal.transport.QueueSpec;
import dev.waypost.bus.internal.transport.QueueSpec.Binding;
import java.io.IOException;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Binds a group's queue on one channel. It removes only the bindings that the application has unbound: any other may
 * belong to an instance with other handlers, which may be restarting.
 */
final class QueueBinder {
    private final BrokerConnection connection;
    private final Channel channel;
    private final ConfirmingSender messages;
    private final QueueSpec spec;
    private final Set<Binding> removed = new HashSet<>();
    private boolean registered;

    QueueBinder(BrokerConnection connection, Channel channel, ConfirmingSender messages, QueueSpec spec) {
        this.connection = connection;
        this.channel = channel;
        this.messages = messages;
        this.spec = spec;
    }

    void bindAll() throws IOException {
        for (var binding : spec.bindings()) {
            channel.exchangeDeclare(binding.exchange(), BuiltinExchangeType.TOPIC, true);
            channel.queueBind(spec.queue(), binding.exchange(), binding.pattern(), arguments(binding));
        }
        maintain();
    }

    void maintain() throws IOException {
        for (var binding : spec.unbound()) {
            if (removed.add(binding)) {
                channel.queueUnbind(spec.queue(), binding.exchange(), binding.pattern(), arguments(binding));
                registered = false;
            }
        }
        // Publishers send a topic to a broker group only once its directory shows all of the topic's subscribers.
        if (spec.inDirectory() && !registered) {
            registered = SubscriberDirectory.register(connection, messages, spec);
        }
    }

    private static Map<String, Object> arguments(Binding binding) {
        return binding.tags().isEmpty()
                ? Map.of()
                : Map.of(
                        Headers.TAGS,
                        String.join(",", binding.tags()),
                        "x-tags-match",
                        binding.allTags() ? "all" : "any");
    }
}
