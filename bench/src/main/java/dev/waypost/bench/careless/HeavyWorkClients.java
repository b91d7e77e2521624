package dev.waypost.bench.careless;

import static dev.waypost.bench.careless.BulkRequests.FANOUT;
import static dev.waypost.bench.careless.BulkRequests.NONE;
import static dev.waypost.bench.careless.BulkRequests.PLAIN;
import static dev.waypost.bench.careless.BulkRequests.QUEUE;
import static dev.waypost.bench.careless.BulkRequests.queue;
import static dev.waypost.bench.careless.BulkRequests.withHeader;

import com.rabbitmq.client.Channel;
import dev.waypost.bench.MinimalAmqpClient;
import dev.waypost.bench.NumberedPublisher;
import java.io.ByteArrayOutputStream;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;

/** Clients whose few bytes ask for a great deal of work. */
final class HeavyWorkClients {
    static final List<CarelessClient> ALL = List.of(
            new WideFanout(),
            new WideTransaction(),
            new RepeatedCc(),
            new DistinctCc(),
            new HeaderBindings(),
            new ExchangeMesh(),
            new WideDelay(),
            new HugePurge(),
            new HugeRequeue(),
            new HugeUnbind(),
            new HugeHostDeletion(),
            new ExclusiveQueues());

    private HeavyWorkClients() {}

    /** Ten million copies from one write. */
    record WideFanout() implements CarelessClient {
        @Override
        public void run(ClientSession session) throws Exception {
            Channel channel = session.channel();
            BulkRequests bulk = new BulkRequests(channel).fanout(5000, NONE);
            ByteArrayOutputStream burst = new ByteArrayOutputStream();
            for (int i = 0; i < 2000; i++) {
                burst.write(MinimalAmqpClient.publishFrames(FANOUT, "", ClientSession.SMALL_BODY));
            }
            bulk.repeat(1, once -> session.write(channel.getConnection(), burst.toByteArray()));
        }
    }

    record WideTransaction() implements CarelessClient {
        @Override
        public void run(ClientSession session) throws Exception {
            Channel channel = session.channel();
            BulkRequests bulk = new BulkRequests(channel).fanout(5000, NONE);
            channel.txSelect();
            bulk.publish(2000, i -> PLAIN);
            channel.txCommit();
        }
    }

    record RepeatedCc() implements CarelessClient {
        @Override
        public void run(ClientSession session) throws Exception {
            new BulkRequests(session.channel())
                    .boundQueues(3000, NONE, "amq.direct", "k")
                    .publish(1, "amq.direct", "k", i -> withHeader("CC", Collections.nCopies(20_000, "k")));
        }
    }

    /** Each key matches each binding. */
    record DistinctCc() implements CarelessClient {
        @Override
        public void run(ClientSession session) throws Exception {
            List<String> keys =
                    IntStream.range(0, 12_000).mapToObj(Integer::toString).toList();
            new BulkRequests(session.channel())
                    .boundQueues(3000, NONE, "amq.topic", "#")
                    .publish(1, "amq.topic", "k", i -> withHeader("CC", keys));
        }
    }

    /** Each publish is compared with every binding. */
    record HeaderBindings() implements CarelessClient {
        @Override
        public void run(ClientSession session) throws Exception {
            new BulkRequests(session.channel())
                    .bindings(30_000, "amq.headers", i -> "", i -> Map.of("n", i))
                    .publish(2000, "amq.headers", "", i -> withHeader("n", i));
        }
    }

    /** Every exchange is bound to every other. */
    record ExchangeMesh() implements CarelessClient {
        @Override
        public void run(ClientSession session) throws Exception {
            Channel channel = session.channel();
            new BulkRequests(channel)
                    .repeat(200, i -> channel.exchangeDeclare("e" + i, "fanout", true))
                    .repeat(200 * 200, i -> channel.exchangeBindNoWait("e" + i / 200, "e" + i % 200, "", NONE))
                    .publish(2000, "e0", "", i -> PLAIN);
        }
    }

    /** The copies are made when the messages fall due, all at once. */
    record WideDelay() implements CarelessClient {
        @Override
        public void run(ClientSession session) throws Exception {
            BulkRequests bulk = new BulkRequests(session.channel()).fanout(5000, NONE);
            long dueAtMillis = System.currentTimeMillis() + 1000;
            bulk.publish(1000, i -> withHeader("x-deliver-at", dueAtMillis));
        }
    }

    record HugePurge() implements CarelessClient {
        @Override
        public void run(ClientSession session) throws Exception {
            Channel channel = session.channel();
            new BulkRequests(channel)
                    .fanout(2, NONE)
                    .publish(
                            500_000,
                            i -> NumberedPublisher.persistent()
                                    .expiration("3600000")
                                    .build());
            channel.queuePurge(queue(0));
            channel.queueDelete(queue(1));
        }
    }

    record HugeRequeue() implements CarelessClient {
        @Override
        public void run(ClientSession session) throws Exception {
            Channel channel = session.channel();
            CountDownLatch held = new CountDownLatch(100_000);
            new BulkRequests(channel)
                    .fanout(1, NONE)
                    .publish(200_000, i -> PLAIN)
                    .consumeWithoutAck(1, held);
            held.await();
            channel.basicNack(0, true, true);
            channel.close();
        }
    }

    /** Deletes a queue, and with it all its bindings. */
    record HugeUnbind() implements CarelessClient {
        @Override
        public void run(ClientSession session) throws Exception {
            Channel channel = session.channel();
            new BulkRequests(channel).bindings(80_000, "amq.topic", i -> "order." + i + ".*", i -> NONE);
            channel.queueDelete(QUEUE);
        }
    }

    record HugeHostDeletion() implements CarelessClient {
        @Override
        public void run(ClientSession session) throws Exception {
            new BulkRequests(session.channel())
                    .fanout(20_000, NONE)
                    .publish(10, i -> PLAIN)
                    .channel()
                    .getConnection()
                    .close();
            session.http("DELETE", "/api/vhosts/%2F", null);
        }
    }

    /** Closes the connection that owns the queues. */
    record ExclusiveQueues() implements CarelessClient {
        @Override
        public void run(ClientSession session) throws Exception {
            Channel channel = session.channel();
            new BulkRequests(channel)
                    .repeat(20_000, i -> {
                        channel.queueDeclareNoWait(queue(i), false, true, false, NONE);
                        channel.queueBindNoWait(queue(i), FANOUT, "", NONE);
                    })
                    .publish(10, i -> PLAIN);
            channel.getConnection().close();
        }
    }
}
