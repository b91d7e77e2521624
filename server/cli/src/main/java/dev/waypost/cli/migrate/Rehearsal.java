package dev.waypost.cli.migrate;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import dev.waypost.cli.terminal.Terminal;
import dev.waypost.cli.terminal.Words;
import dev.waypost.engine.message.Wrapper;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * A dry run. It gets each message from the source without acking it, and publishes it in a transaction that it rolls
 * back, so the target's own checks find what would stop the real run.
 */
final class Rehearsal {
    /** A limit, since the source holds each checked message as unacked. */
    private static final int MAX_BORROWED = 100_000;

    private static final int BYTES_PER_TRANSACTION = 1 << 20;
    private static final int MESSAGES_PER_TRANSACTION = 500;

    private final Side source;
    private final Side target;
    private final Entrances entrances;
    private final Terminal terminal;
    private final BooleanSupplier stopping;

    Rehearsal(Side source, Side target, Entrances entrances, Terminal terminal, BooleanSupplier stopping) {
        this.source = source;
        this.target = target;
        this.entrances = entrances;
        this.terminal = terminal;
        this.stopping = stopping;
        target.tell("begin a transaction", Channel::txSelect);
    }

    /** Returns how many messages the queue has. */
    long check(String queue) {
        int waiting = source.queue(queue).getMessageCount();
        if (waiting > 0 && source.isQuorumQueueOfRabbitMq(queue)) {
            terminal.note(
                    ("The messages of quorum queue '%s' were not checked, as RabbitMQ would count that towards their"
                                    + " delivery limit. One that is too large stops the run, and so does another user's"
                                    + " user_id unless the user of --to has the tag impersonator.")
                            .formatted(queue));
            rehearseEmptyMessage(queue, waiting);
            return waiting;
        }
        int checked = rehearse(queue, Math.min(waiting, MAX_BORROWED));
        if (checked < waiting) {
            terminal.note("Checked %s of the %s of queue '%s'."
                    .formatted(Words.number(checked), Words.count(waiting, "message"), queue));
        }
        return waiting;
    }

    /** Finds what would stop any message, such as a missing user tag or a length limit. */
    private void rehearseEmptyMessage(String queue, int waiting) {
        target.tell(publishingTo(queue), channel -> {
            entrances.publish(
                    channel, queue, askingForRoom(WrappingFrames.emptyWrapper(), waiting, 0), new byte[0], true);
            channel.txRollback();
        });
    }

    private static String publishingTo(String queue) {
        return "publish to queue '" + queue + "'";
    }

    private int rehearse(String queue, int count) {
        String attempt = publishingTo(queue);
        int messages = 0;
        long bytes = 0;
        try {
            for (long openBytes = 0; messages < count && !stopping.getAsBoolean(); ) {
                // Not a consumer, whose end would delete an auto-delete queue.
                Optional<GetResponse> next = source.ask(
                        "read queue '" + queue + "'", channel -> Optional.ofNullable(channel.basicGet(queue, false)));
                if (next.isEmpty()) {
                    break;
                }
                byte[] body = next.get().getBody();
                if (openBytes + body.length > BYTES_PER_TRANSACTION || messages % MESSAGES_PER_TRANSACTION == 0) {
                    target.tell(attempt, Channel::txRollback);
                    openBytes = 0;
                }
                messages++;
                bytes += body.length;
                openBytes += body.length
                        + WrappingFrames.headOf(next.get().getProps()).totalBytes();
                AMQP.BasicProperties wrapper = askingForRoom(next.get().getProps(), messages, bytes);
                target.tell(attempt, channel -> entrances.publish(channel, queue, wrapper, body, true));
            }
            target.tell(attempt, Channel::txRollback);
        } finally {
            // Unlike a nack or a close, a recover does not count as a failed delivery at Waypost.
            source.tell("give back the messages of queue '" + queue + "'", Channel::basicRecover);
        }
        return messages;
    }

    private static AMQP.BasicProperties askingForRoom(AMQP.BasicProperties wrapper, int messages, long bytes) {
        Map<String, Object> headers = new HashMap<>(wrapper.getHeaders());
        headers.put(Wrapper.ROOM_MESSAGES, messages);
        headers.put(Wrapper.ROOM_BYTES, bytes);
        return wrapper.builder().headers(headers).build();
    }
}
