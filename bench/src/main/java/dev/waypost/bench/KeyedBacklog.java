package dev.waypost.bench;

import java.io.IOException;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicIntegerArray;

/** Messages that each have a random order key, and the check that every key's are handled in order. */
record KeyedBacklog(String queue, int messages, int keys) {
    static final String HEADER = "x-order-key";

    /** Fills the queue, and only then drains it. */
    ArrivalTracker.Timing fillAndDrain(BrokerProcess broker, ConsumerGroup group, long handlerMillis)
            throws IOException, TimeoutException, InterruptedException, ExecutionException {
        new NumberedPublisher(
                        broker.channelTo(queue),
                        queue,
                        number -> NumberedPublisher.persistent()
                                .headers(Map.of(HEADER, "k" + keyOf(number)))
                                .build())
                .publishUpTo(messages);
        AtomicIntegerArray latest = new AtomicIntegerArray(keys);
        return group.drain(broker, queue, messages, number -> {
            int previous = latest.getAndSet(keyOf(number), number);
            if (previous > number) {
                throw new IllegalStateException(
                        "message %d of queue %s came after %d, of the same key".formatted(number, queue, previous));
            }
            if (handlerMillis > 0) {
                Thread.sleep(handlerMillis);
            }
        });
    }

    private int keyOf(long number) {
        return new SplittableRandom(number).nextInt(keys);
    }
}
