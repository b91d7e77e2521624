package dev.waypost.bench.careless;

import static dev.waypost.bench.careless.BulkRequests.FANOUT;
import static dev.waypost.bench.careless.BulkRequests.NONE;
import static dev.waypost.bench.careless.BulkRequests.PLAIN;
import static dev.waypost.bench.careless.BulkRequests.QUEUE;
import static dev.waypost.bench.careless.BulkRequests.padding;
import static dev.waypost.bench.careless.BulkRequests.queue;
import static dev.waypost.bench.careless.BulkRequests.withHeader;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.waypost.bench.MinimalAmqpClient;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Clients that begin many things, each within its own limit, and finish none. */
final class UnfinishedWorkClients {
    static final List<CarelessClient> ALL = List.of(
            new StalledMessages(),
            new OpenTransactions(),
            new NeverAcking(),
            new UnreadDeliveries(),
            new UnreadHttpAnswers(),
            new StalledUploads(),
            new ManyChannels(),
            new ClientProperties());

    private UnfinishedWorkClients() {}

    record StalledMessages() implements CarelessClient {
        @Override
        public void run(ClientSession session) throws Exception {
            session.inParallel(10, thread -> {
                Connection connection = session.connect();
                List<Channel> channels = openChannels(session, connection, 200);
                for (Channel channel : channels) {
                    session.write(
                            connection,
                            MinimalAmqpClient.publishFrames(
                                    channel.getChannelNumber(), FANOUT, "", 120_000, new byte[119_000]));
                }
            });
        }
    }

    record OpenTransactions() implements CarelessClient {
        @Override
        public void run(ClientSession session) throws Exception {
            new BulkRequests(session.channel()).fanout(1, NONE);
            for (Channel channel : openChannels(session, session.connect(), 20)) {
                channel.txSelect();
                new BulkRequests(channel).publish(100_000, i -> withHeader("note", "x".repeat(100)));
            }
        }
    }

    record NeverAcking() implements CarelessClient {
        @Override
        public void run(ClientSession session) throws Exception {
            CountDownLatch left = new CountDownLatch(2_000_000);
            new BulkRequests(session.channel())
                    .fanout(1000, NONE)
                    .publish(2000, i -> PLAIN)
                    .consumeWithoutAck(1000, left);
            long before;
            do {
                before = left.getCount();
            } while (!left.await(2, TimeUnit.SECONDS) && left.getCount() < before);
            session.setRemark("it holds %,d messages".formatted(2_000_000 - left.getCount()));
        }
    }

    record UnreadDeliveries() implements CarelessClient {
        @Override
        public void run(ClientSession session) throws Exception {
            new BulkRequests(session.channel()).fanout(300, NONE).publishBodies(200, 100_000);
            session.inParallel(300, thread -> session.client().consume(queue(thread), 0));
        }
    }

    record UnreadHttpAnswers() implements CarelessClient {
        @Override
        public void run(ClientSession session) throws Exception {
            new BulkRequests(session.channel()).fanout(8, NONE).publishBodies(1, 15_000_000);
            String get = "{\"count\": 1, \"ackmode\": \"ack_requeue_true\", \"encoding\": \"base64\"}";
            session.inParallel(
                    8, thread -> session.postAndIgnore("/api/queues/%2F/" + queue(thread) + "/get", get.length(), get));
        }
    }

    record StalledUploads() implements CarelessClient {
        @Override
        public void run(ClientSession session) throws Exception {
            new BulkRequests(session.channel()).queues(1, NONE);
            String start = "x".repeat(14_000_000);
            session.inParallel(
                    20,
                    thread ->
                            session.postAndIgnore("/api/gateway/%2F/publish?routing_key=" + QUEUE, 15_000_000, start));
        }
    }

    record ManyChannels() implements CarelessClient {
        @Override
        public void run(ClientSession session) throws Exception {
            session.inParallel(100, thread -> openChannels(session, session.connect(), 2047));
        }
    }

    record ClientProperties() implements CarelessClient {
        @Override
        public void run(ClientSession session) throws Exception {
            for (int i = 0; i < 2500; i++) {
                Map<String, Object> properties = padding(i, 100_000);
                session.connect(factory -> factory.setClientProperties(properties));
            }
        }
    }

    private static List<Channel> openChannels(ClientSession session, Connection connection, int count)
            throws IOException {
        List<Channel> channels = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            channels.add(session.channel(connection));
        }
        return channels;
    }
}
