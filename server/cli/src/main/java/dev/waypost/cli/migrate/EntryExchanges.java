package dev.waypost.cli.migrate;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import dev.waypost.cli.terminal.CommandFailure;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MigrationWrapper;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/**
 * The exchanges through which messages are published into the target's queues. Each queue gets a fanout exchange, since
 * a message's original exchange would route it to its other queues again.
 */
final class EntryExchanges implements AutoCloseable {
    private static final String TEMPORARY_PREFIX = MigrationWrapper.EXCHANGE_PREFIX;

    /** These are not deleted: RabbitMQ names the exchange in each delivery, and Celery publishes to it to retry. */
    private static final String PERMANENT_PREFIX = TEMPORARY_PREFIX + "into.";

    private final MigrationEndpoint endpoint;
    private final Set<String> declared = new LinkedHashSet<>();

    EntryExchanges(MigrationEndpoint endpoint) {
        this.endpoint = endpoint;
    }

    /** Two addresses can name one broker, whose messages would then be moved in a circle for ever. */
    void checkDiffersFrom(MigrationEndpoint source) {
        String probe = TEMPORARY_PREFIX + UUID.randomUUID();
        endpoint.run("declare an exchange", channel -> channel.exchangeDeclare(probe, BuiltinExchangeType.FANOUT));
        boolean same = source.hasExchange(probe);
        endpoint.run("delete an exchange", channel -> channel.exchangeDelete(probe));
        if (same) {
            throw CommandFailure.usage("--from and --to are the same virtual host of the same broker");
        }
    }

    /** Declares and binds the queue's exchange, so that a refusal comes before any message is taken. */
    void prepare(String queue) {
        exchangeFor(queue, TEMPORARY_PREFIX);
    }

    /** Publishes a wrapped message into a queue. A dry run leaves no exchange behind. */
    void publish(Channel channel, String queue, AMQP.BasicProperties wrapper, byte[] body, boolean isDryRun)
            throws IOException {
        String exchange;
        if (!endpoint.isWaypost() && reachesOnly(queue, WrappingFrameHandler.headOf(wrapper))) {
            exchange = "";
        } else {
            exchange = exchangeFor(queue, endpoint.isWaypost() || isDryRun ? TEMPORARY_PREFIX : PERMANENT_PREFIX);
        }
        channel.basicPublish(exchange, "", true, wrapper, body);
    }

    /** The exchanges that remain after the run. */
    List<String> permanent() {
        return declared.stream()
                .filter(exchange -> exchange.startsWith(PERMANENT_PREFIX))
                .toList();
    }

    @Override
    public void close() {
        declared.stream()
                .filter(exchange -> !exchange.startsWith(PERMANENT_PREFIX))
                .forEach(endpoint::removeExchange);
    }

    /** The bindings are unknown, so only the default exchange is sure to route to this one queue. */
    private static boolean reachesOnly(String queue, Message head) {
        return head.exchange().isEmpty()
                && head.routingKey().equals(queue)
                && head.headers().get("CC") == null
                && head.headers().get("BCC") == null;
    }

    /** The name is the same on each run, so the next run removes what a killed run has left. */
    private String exchangeFor(String queue, String prefix) {
        String exchange = prefix + UUID.nameUUIDFromBytes(queue.getBytes(UTF_8));
        if (declared.add(exchange)) {
            endpoint.run("bind queue '" + queue + "'", channel -> {
                channel.exchangeDeclare(exchange, BuiltinExchangeType.FANOUT, true);
                channel.queueBind(queue, exchange, "");
            });
        }
        return exchange;
    }
}
