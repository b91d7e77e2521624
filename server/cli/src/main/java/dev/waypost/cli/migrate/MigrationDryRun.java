package dev.waypost.cli.migrate;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import dev.waypost.cli.terminal.DisplayFormat;
import dev.waypost.cli.terminal.Terminal;
import dev.waypost.engine.api.message.MigrationWrapper;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * A dry run. It gets each message from the source without acking it, and publishes it in a transaction that it rolls
 * back, so the target's own checks find what would stop the real run.
 */
final class MigrationDryRun {
    /** A limit, since the source holds each checked message as unacked. */
    private static final int MAX_CHECKED = 100_000;

    private static final int BYTES_PER_TRANSACTION = 1 << 20;
    private static final int MESSAGES_PER_TRANSACTION = 500;

    private final MigrationEndpoint source;
    private final MigrationEndpoint target;
    private final EntryExchanges exchanges;
    private final Terminal terminal;
    private final BooleanSupplier stopping;

    MigrationDryRun(
            MigrationEndpoint source,
            MigrationEndpoint target,
            EntryExchanges exchanges,
            Terminal terminal,
            BooleanSupplier stopping) {
        this.source = source;
        this.target = target;
        this.exchanges = exchanges;
        this.terminal = terminal;
        this.stopping = stopping;
        target.run("begin a transaction", Channel::txSelect);
    }

    /** Returns how many messages the queue has. */
    long check(String queue) {
        int waiting = source.queue(queue).getMessageCount();
        if (waiting > 0 && source.isQuorumQueueOfRabbitMq(queue)) {
            terminal.printNote(
                    ("The messages of quorum queue '%s' were not checked, as RabbitMQ would count that towards their"
                                    + " delivery limit. One that is too large stops the run, and so does another user's"
                                    + " user_id unless the user of --to has the tag impersonator.")
                            .formatted(queue));
            tryEmptyMessage(queue, waiting);
            return waiting;
        }
        int checked = tryMessages(queue, Math.min(waiting, MAX_CHECKED));
        if (checked < waiting) {
            terminal.printNote("Checked %s of the %s of queue '%s'."
                    .formatted(DisplayFormat.number(checked), DisplayFormat.count(waiting, "message"), queue));
        }
        return waiting;
    }

    /** Finds what would stop any message, such as a missing user tag or a length limit. */
    private void tryEmptyMessage(String queue, int waiting) {
        target.run(publishingTo(queue), channel -> {
            exchanges.publish(
                    channel, queue, askingForRoom(WrappingFrameHandler.emptyWrapper(), waiting, 0), new byte[0], true);
            channel.txRollback();
        });
    }

    private static String publishingTo(String queue) {
        return "publish to queue '" + queue + "'";
    }

    private int tryMessages(String queue, int count) {
        String attempt = publishingTo(queue);
        int messages = 0;
        long bytes = 0;
        try {
            for (long openBytes = 0; messages < count && !stopping.getAsBoolean(); ) {
                // Not a consumer, whose end would delete an auto-delete queue.
                Optional<GetResponse> next = source.call(
                        "read queue '" + queue + "'", channel -> Optional.ofNullable(channel.basicGet(queue, false)));
                if (next.isEmpty()) {
                    break;
                }
                byte[] body = next.get().getBody();
                if (openBytes + body.length > BYTES_PER_TRANSACTION || messages % MESSAGES_PER_TRANSACTION == 0) {
                    target.run(attempt, Channel::txRollback);
                    openBytes = 0;
                }
                messages++;
                bytes += body.length;
                openBytes += body.length
                        + WrappingFrameHandler.headOf(next.get().getProps()).totalBytes();
                AMQP.BasicProperties wrapper = askingForRoom(next.get().getProps(), messages, bytes);
                target.run(attempt, channel -> exchanges.publish(channel, queue, wrapper, body, true));
            }
            target.run(attempt, Channel::txRollback);
        } finally {
            // Unlike a nack or a close, a recover does not count as a failed delivery at Waypost.
            source.run("give back the messages of queue '" + queue + "'", Channel::basicRecover);
        }
        return messages;
    }

    private static AMQP.BasicProperties askingForRoom(AMQP.BasicProperties wrapper, int messages, long bytes) {
        Map<String, Object> headers = new HashMap<>(wrapper.getHeaders());
        headers.put(MigrationWrapper.ROOM_MESSAGES, messages);
        headers.put(MigrationWrapper.ROOM_BYTES, bytes);
        return wrapper.builder().headers(headers).build();
    }
}
