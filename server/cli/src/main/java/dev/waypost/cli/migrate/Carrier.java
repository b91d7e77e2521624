package dev.waypost.cli.migrate;

import com.rabbitmq.client.Delivery;
import dev.waypost.cli.terminal.Failure;
import dev.waypost.cli.terminal.Progress;
import dev.waypost.cli.terminal.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** Moves messages queue by queue, and acks each at the source only once the target has confirmed it. */
final class Carrier {
    private final Side source;
    private final Target target;
    private final int window;
    private final Progress progress;
    private final BooleanSupplier stopping;
    private final Map<String, Long> movedByQueue = new LinkedHashMap<>();
    private long moved;

    Carrier(Side source, Target target, int window, Progress progress, BooleanSupplier stopping) {
        this.source = source;
        this.target = target;
        this.window = window;
        this.progress = progress;
        this.stopping = stopping;
    }

    /**
     * Moves about as many messages as the queue has now, so that a busy queue starves no other. False if it had none.
     */
    boolean takeTurn(String queue) {
        int waiting = source.queue(queue).getMessageCount();
        if (waiting == 0) {
            return false;
        }
        String attempt = "read queue '" + queue + "'";
        Intake intake = source.ask(attempt, channel -> Intake.open(channel, queue, window));
        for (long goal = moved + waiting; moved < goal && !stopping.getAsBoolean(); ) {
            List<Delivery> batch = source.ask(attempt, channel -> intake.next());
            carry(queue, batch);
            if (batch.isEmpty()) {
                break;
            }
        }
        carry(queue, source.ask(attempt, channel -> intake.stop()));
        return true;
    }

    private void carry(String queue, List<Delivery> batch) {
        List<Delivery> taken = target.publish(queue, batch);
        for (Delivery message : taken) {
            source.tell("ack", channel -> channel.basicAck(message.getEnvelope().getDeliveryTag(), false));
        }
        moved += taken.size();
        movedByQueue.merge(queue, (long) taken.size(), Long::sum);
        if (taken.size() < batch.size()) {
            throw Failure.of("queue '%s' at the target refuses messages; is it at its length limit? Moved %s so far"
                    .formatted(queue, Words.number(moved)));
        }
        progress.update(() -> "Moved %s; now at queue '%s'".formatted(Words.count(moved, "message"), queue));
    }

    long moved(String queue) {
        return movedByQueue.getOrDefault(queue, 0L);
    }
}
