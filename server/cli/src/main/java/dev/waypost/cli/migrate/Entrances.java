package dev.waypost.cli.migrate;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import dev.waypost.cli.terminal.Failure;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Wrapper;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/**
 * The exchanges by which messages enter the target's queues. Each queue gets a fanout exchange for that, since a
 * message's own exchange would copy it to its other queues again.
 */
final class Entrances implements AutoCloseable {
    private static final String PASSING = Wrapper.EXCHANGE_PREFIX;

    /** RabbitMQ names this one in each delivery, and a consumer may publish to it, as Celery does to retry. */
    private static final String LASTING = PASSING + "into.";

    private final Side side;
    private final Set<String> declared = new LinkedHashSet<>();

    Entrances(Side side) {
        this.side = side;
    }

    /** Two addresses can name one broker, whose messages would go round for ever. */
    void checkIsNot(Side source) {
        String probe = PASSING + UUID.randomUUID();
        side.tell("declare an exchange", channel -> channel.exchangeDeclare(probe, BuiltinExchangeType.FANOUT));
        boolean same = source.hasExchange(probe);
        side.tell("delete an exchange", channel -> channel.exchangeDelete(probe));
        if (same) {
            throw Failure.usage("--from and --to are the same virtual host of the same broker");
        }
    }

    /** Fails now, if it must, rather than with messages in hand. */
    void prepare(String queue) {
        into(queue, PASSING);
    }

    /** Sends a wrapped message on its way into a queue. A rehearsal leaves no exchange behind. */
    void publish(Channel channel, String queue, AMQP.BasicProperties wrapper, byte[] body, boolean rehearsal)
            throws IOException {
        String exchange;
        if (!side.isWaypost() && reachesOnly(queue, WrappingFrames.headOf(wrapper))) {
            exchange = "";
        } else {
            exchange = into(queue, side.isWaypost() || rehearsal ? PASSING : LASTING);
        }
        channel.basicPublish(exchange, "", true, wrapper, body);
    }

    /** Those that stay after the run. */
    List<String> lasting() {
        return declared.stream()
                .filter(exchange -> exchange.startsWith(LASTING))
                .toList();
    }

    @Override
    public void close() {
        declared.stream().filter(exchange -> !exchange.startsWith(LASTING)).forEach(side::removeExchange);
    }

    /** Without the bindings, only the nameless exchange is known to lead to one queue. */
    private static boolean reachesOnly(String queue, Message head) {
        return head.exchange().isEmpty()
                && head.routingKey().equals(queue)
                && head.headers().get("CC") == null
                && head.headers().get("BCC") == null;
    }

    /** The name is the same on each run, so a run that was killed leaves nothing that the next does not remove. */
    private String into(String queue, String prefix) {
        String exchange = prefix + UUID.nameUUIDFromBytes(queue.getBytes(UTF_8));
        if (declared.add(exchange)) {
            side.tell("bind queue '" + queue + "'", channel -> {
                channel.exchangeDeclare(exchange, BuiltinExchangeType.FANOUT, true);
                channel.queueBind(queue, exchange, "");
            });
        }
        return exchange;
    }
}
