package dev.waypost.bench.scale;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import dev.waypost.bench.BrokerProcess;
import dev.waypost.bench.NumberBody;
import dev.waypost.bench.NumberedPublisher;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** One kind of traffic in a soak. It goes in batches, and each message of a batch must be settled exactly once. */
final class SoakTraffic {
    private static final long TIMEOUT_SECONDS = 60;

    enum Kind {
        PLAIN(500, 1024),
        LARGE(1, 1 << 20),
        KEYED(100, 100),
        DELAYED(100, 100),
        RETRIED(50, 100),
        EXPIRED(50, 100),
        DEDUPLICATED(100, 100);

        private final int batchSize;
        private final int bodyBytes;

        Kind(int batchSize, int bodyBytes) {
            this.batchSize = batchSize;
            this.bodyBytes = bodyBytes;
        }
    }

    private final Kind kind;
    private final Channel consuming;
    private final NumberedPublisher publisher;
    private final BlockingQueue<Delivery> arrived = new LinkedBlockingQueue<>();
    private long passed;

    SoakTraffic(BrokerProcess broker, Kind kind) throws IOException, TimeoutException {
        this.kind = kind;
        String queue = kind.name().toLowerCase(Locale.ROOT);
        String consumedQueue = kind == Kind.EXPIRED ? queue + ".dead" : queue;
        publisher = new NumberedPublisher(
                broker.channelTo(queue, arguments(consumedQueue)),
                "",
                number -> queue,
                this::properties,
                number -> ByteBuffer.allocate(kind.bodyBytes).putLong(number).array());
        consuming = kind == Kind.EXPIRED ? broker.channelTo(consumedQueue) : broker.newChannel();
        consuming.basicQos(kind.batchSize);
        consuming.basicConsume(consumedQueue, false, (tag, delivery) -> arrived.add(delivery), tag -> {});
    }

    long passed() {
        return passed;
    }

    void passBatch() throws IOException, InterruptedException, TimeoutException {
        Set<Long> awaited =
                LongStream.range(passed, passed + kind.batchSize).boxed().collect(Collectors.toSet());
        publisher.publishUpTo(passed + kind.batchSize);
        while (!awaited.isEmpty()) {
            Delivery delivery = arrived.poll(TIMEOUT_SECONDS, TimeUnit.SECONDS);
            if (delivery == null) {
                throw new IllegalStateException("%s messages %s did not arrive".formatted(kind, awaited));
            }
            long number = NumberBody.read(delivery.getBody());
            long tag = delivery.getEnvelope().getDeliveryTag();
            if (kind == Kind.RETRIED && !delivery.getEnvelope().isRedeliver()) {
                consuming.basicReject(tag, true);
            } else if (awaited.remove(number)) {
                consuming.basicAck(tag, false);
            } else {
                throw new IllegalStateException("%s message %d came twice".formatted(kind, number));
            }
        }
        passed += kind.batchSize;
    }

    private Map<String, Object> arguments(String consumedQueue) {
        return switch (kind) {
            case RETRIED -> Map.of("x-delayed-retry-min", 50);
            case EXPIRED ->
                Map.of("x-message-ttl", 50, "x-dead-letter-exchange", "", "x-dead-letter-routing-key", consumedQueue);
            case DEDUPLICATED -> Map.of("x-dedup-window", 30_000);
            default -> Map.of();
        };
    }

    /** Ids and keys never repeat, so anything that kept them would grow. */
    private BasicProperties properties(long number) {
        Map<String, Object> headers = switch (kind) {
            case KEYED -> Map.of("x-order-key", "key-" + number / 4);
            case DELAYED -> Map.of("x-deliver-in", 1 + number % 300);
            default -> Map.of();
        };
        return NumberedPublisher.persistent()
                .messageId(kind + "-" + number)
                .headers(headers)
                .build();
    }
}
