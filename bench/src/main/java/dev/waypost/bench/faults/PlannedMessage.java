package dev.waypost.bench.faults;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.MessageProperties;
import dev.waypost.bench.SeededBodies;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A message of the fault run, and how consumers are to treat it.
 *
 * @param key used by one publisher and in one queue only, so that the order of publishing is the order to keep
 * @param dueAtMillis 0 if it is not delayed
 * @param failures how often consumers nack it before they ack
 */
record PlannedMessage(long number, String queue, @Nullable String key, long dueAtMillis, int failures) {
    static final String COPY = "copy";
    static final String FAILURES = "failures";

    private static final SeededBodies USUAL = new SeededBodies(1000);

    /** A large body is stored in parts, and a change of leader can fall between them. */
    private static final SeededBodies LARGE = new SeededBodies(300_000);

    static byte[] body(long number) {
        return (number % 500 == 499 ? LARGE : USUAL).of(number);
    }

    BasicProperties properties(int copy) {
        Map<String, Object> headers = new HashMap<>(Map.of(COPY, copy, FAILURES, failures));
        if (key != null) {
            headers.put("x-order-key", key);
        }
        if (dueAtMillis != 0) {
            headers.put("x-deliver-at", dueAtMillis);
        }
        return MessageProperties.MINIMAL_PERSISTENT_BASIC
                .builder()
                .messageId(String.valueOf(number))
                .headers(headers)
                .build();
    }
}
