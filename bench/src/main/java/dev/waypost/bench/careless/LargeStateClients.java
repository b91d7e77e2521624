package dev.waypost.bench.careless;

import static dev.waypost.bench.careless.BulkRequests.NONE;
import static dev.waypost.bench.careless.BulkRequests.QUEUE;
import static dev.waypost.bench.careless.BulkRequests.padding;
import static dev.waypost.bench.careless.BulkRequests.queue;
import static dev.waypost.bench.careless.BulkRequests.withHeader;

import com.rabbitmq.client.Channel;
import dev.waypost.bench.NumberedPublisher;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;

/** Clients that stay within the limits on counts, and make each thing as large as they can. */
final class LargeStateClients {
    static final List<CarelessClient> ALL = List.of(
            new BindingArguments(),
            new QueueArguments(),
            new ExchangeArguments(),
            new ConsumerArguments(),
            new LongNames(),
            new LongPatterns(),
            new PriorityLevels(),
            new OrderKeys(),
            new RetriedKeys(),
            new PreparedMessages());

    private LargeStateClients() {}

    record BindingArguments() implements CarelessClient {
        @Override
        public void run(ClientSession session) throws Exception {
            new BulkRequests(session.channel())
                    .bindings(49_000, "amq.direct", Integer::toString, i -> padding(i, 2000))
                    .causeCheckpoint();
        }
    }

    record QueueArguments() implements CarelessClient {
        @Override
        public void run(ClientSession session) throws Exception {
            Channel channel = session.channel();
            new BulkRequests(channel)
                    .repeat(5000, i -> channel.queueDeclareNoWait(queue(i), true, false, false, padding(i, 100_000)));
        }
    }

    /** Tables of many tiny values take far more memory than their bytes. */
    record ExchangeArguments() implements CarelessClient {
        @Override
        public void run(ClientSession session) throws Exception {
            Channel channel = session.channel();
            Map<String, Object> arguments = Map.of("flags", Collections.nCopies(20_000, Map.of()));
            new BulkRequests(channel)
                    .repeat(5000, i -> channel.exchangeDeclareNoWait("e" + i, "direct", true, false, false, arguments));
        }
    }

    record ConsumerArguments() implements CarelessClient {
        @Override
        public void run(ClientSession session) throws Exception {
            Channel channel = session.channel();
            new BulkRequests(channel)
                    .queues(1, NONE)
                    .repeat(
                            5000,
                            i -> channel.basicConsume(
                                    QUEUE, false, padding(i, 100_000), (tag, delivery) -> {}, tag -> {}));
        }
    }

    record LongNames() implements CarelessClient {
        @Override
        public void run(ClientSession session) throws Exception {
            Channel channel = session.channel();
            new BulkRequests(channel)
                    .repeat(
                            99_000,
                            i -> channel.queueDeclareNoWait(queue(i) + "x".repeat(240), true, false, false, NONE))
                    .causeCheckpoint();
        }
    }

    /** No two binding patterns share a first word. */
    record LongPatterns() implements CarelessClient {
        @Override
        public void run(ClientSession session) throws Exception {
            new BulkRequests(session.channel()).bindings(190_000, "amq.topic", i -> i + ".a".repeat(120), i -> NONE);
        }
    }

    record PriorityLevels() implements CarelessClient {
        @Override
        public void run(ClientSession session) throws Exception {
            new BulkRequests(session.channel())
                    .fanout(5000, Map.of("x-max-priority", 255))
                    .publish(
                            256, i -> NumberedPublisher.persistent().priority(i).build())
                    .causeCheckpoint();
        }
    }

    /** Each key is held, and has a message waiting behind it. */
    record OrderKeys() implements CarelessClient {
        @Override
        public void run(ClientSession session) throws Exception {
            new BulkRequests(session.channel())
                    .fanout(500, NONE)
                    .consumeWithoutAck(500, new CountDownLatch(0))
                    .publish(4000, i -> withHeader("x-order-key", i / 2))
                    .causeCheckpoint();
        }
    }

    /** A key stays held while its message waits for a retry, with nothing unacknowledged. */
    record RetriedKeys() implements CarelessClient {
        @Override
        public void run(ClientSession session) throws Exception {
            Channel channel = session.channel();
            new BulkRequests(channel)
                    .fanout(500, Map.of("x-delayed-retry-min", 3_600_000))
                    .repeat(
                            500,
                            i -> channel.basicConsume(
                                    queue(i),
                                    (tag, delivery) -> channel.basicReject(
                                            delivery.getEnvelope().getDeliveryTag(), true),
                                    tag -> {}))
                    .publish(2000, i -> withHeader("x-order-key", i))
                    .causeCheckpoint();
        }
    }

    record PreparedMessages() implements CarelessClient {
        @Override
        public void run(ClientSession session) throws Exception {
            new BulkRequests(session.channel())
                    .fanout(1, NONE)
                    .publish(
                            200_000,
                            i -> NumberedPublisher.persistent()
                                    .headers(Map.of("x-prepare", i, "x-prepare-check", QUEUE, "note", "x".repeat(2000)))
                                    .build());
        }
    }
}
