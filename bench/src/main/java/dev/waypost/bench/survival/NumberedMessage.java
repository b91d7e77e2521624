package dev.waypost.bench.survival;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import dev.waypost.bench.NumberedPublisher;
import dev.waypost.bench.SeededBodies;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;

/** A persistent message that states its number and size, from which its body follows. No queue de-duplicates it. */
record NumberedMessage(long number, int sizeBytes) {
    static final int SMALL_BYTES = 200;

    /** Over 128 KiB, so the broker stores it in parts. */
    static final int LARGE_BYTES = 140_000;

    private static final String NUMBER = "number";
    private static final String SIZE = "size";

    static NumberedMessage of(BasicProperties properties) {
        Map<String, Object> headers = properties.getHeaders();
        return new NumberedMessage(
                (Long) requireNonNull(headers.get(NUMBER)), (Integer) requireNonNull(headers.get(SIZE)));
    }

    boolean hasBody(byte[] received) {
        return Arrays.equals(received, body());
    }

    void publish(Channel channel, String queue) throws IOException {
        BasicProperties properties = NumberedPublisher.persistent()
                .headers(Map.of(NUMBER, number, SIZE, sizeBytes))
                .build();
        channel.basicPublish("", queue, properties, body());
    }

    private byte[] body() {
        return new SeededBodies(sizeBytes).of(number);
    }
}
