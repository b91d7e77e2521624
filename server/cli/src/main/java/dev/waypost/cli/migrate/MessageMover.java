package dev.waypost.cli.migrate;

import com.rabbitmq.client.Delivery;
import dev.waypost.cli.terminal.CommandFailure;
import dev.waypost.cli.terminal.DisplayFormat;
import dev.waypost.cli.terminal.ProgressLine;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** Moves messages queue by queue, and acks each at the source only once the target has confirmed it. */
final class MessageMover {
    private final MigrationEndpoint source;
    private final TargetPublisher target;
    private final int window;
    private final ProgressLine progress;
    private final BooleanSupplier stopping;
    private final Map<String, Long> movedByQueue = new LinkedHashMap<>();
    private long moved;

    MessageMover(
            MigrationEndpoint source,
            TargetPublisher target,
            int window,
            ProgressLine progress,
            BooleanSupplier stopping) {
        this.source = source;
        this.target = target;
        this.window = window;
        this.progress = progress;
        this.stopping = stopping;
    }

    /** Moves about as many messages as the queue has now, so that a busy queue starves no other. False if empty. */
    boolean moveBacklog(String queue) {
        int waiting = source.queue(queue).getMessageCount();
        if (waiting == 0) {
            return false;
        }
        String attempt = "read queue '" + queue + "'";
        SourceConsumer consumer = source.call(attempt, channel -> SourceConsumer.open(channel, queue, window));
        for (long goal = moved + waiting; moved < goal && !stopping.getAsBoolean(); ) {
            List<Delivery> batch = source.call(attempt, channel -> consumer.next());
            move(queue, batch);
            if (batch.isEmpty()) {
                break;
            }
        }
        move(queue, source.call(attempt, channel -> consumer.stop()));
        return true;
    }

    private void move(String queue, List<Delivery> batch) {
        List<Delivery> taken = target.publish(queue, batch);
        for (Delivery message : taken) {
            source.run("ack", channel -> channel.basicAck(message.getEnvelope().getDeliveryTag(), false));
        }
        moved += taken.size();
        movedByQueue.merge(queue, (long) taken.size(), Long::sum);
        if (taken.size() < batch.size()) {
            throw CommandFailure.of(
                    "queue '%s' at the target refuses messages; is it at its length limit? Moved %s so far"
                            .formatted(queue, DisplayFormat.number(moved)));
        }
        progress.update(() -> "Moved %s; now at queue '%s'".formatted(DisplayFormat.count(moved, "message"), queue));
    }

    long moved(String queue) {
        return movedByQueue.getOrDefault(queue, 0L);
    }
}
