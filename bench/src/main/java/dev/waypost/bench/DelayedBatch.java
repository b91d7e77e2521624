package dev.waypost.bench;

import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.LongUnaryOperator;

/** Delayed messages with ids, each due at a time that follows from its number. */
record DelayedBatch(String queue, int messages, LongUnaryOperator dueAtMillis) {
    private static final ConsumerGroup CONSUMER = new ConsumerGroup(1, 2_000);

    void publish(BrokerProcess broker) throws IOException, TimeoutException, InterruptedException {
        new NumberedPublisher(
                        broker.channelTo(queue),
                        queue,
                        number -> NumberedPublisher.persistent()
                                .messageId(queue + number)
                                .headers(Map.of("x-deliver-at", dueAtMillis.applyAsLong(number)))
                                .build())
                .publishUpTo(messages);
    }

    /** Returns how late each message reached the consumer, in milliseconds, by number. Fails if one is early. */
    double[] receive(BrokerProcess broker)
            throws IOException, TimeoutException, InterruptedException, ExecutionException {
        double[] latenessMillis = new double[messages];
        CONSUMER.drain(broker, queue, messages, number -> {
            Instant due = Instant.ofEpochMilli(dueAtMillis.applyAsLong(number));
            double late = ChronoUnit.MICROS.between(due, Instant.now()) / 1e3;
            if (late < 0) {
                throw new IllegalStateException(
                        "message %d of queue %s came %.1f ms early".formatted(number, queue, -late));
            }
            latenessMillis[number] = late;
        });
        return latenessMillis;
    }
}
