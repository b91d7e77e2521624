package dev.waypost.bench.careless;

import static dev.waypost.bench.careless.BulkRequests.FANOUT;
import static dev.waypost.bench.careless.BulkRequests.NONE;
import static dev.waypost.bench.careless.BulkRequests.PLAIN;

import com.rabbitmq.client.Channel;
import dev.waypost.bench.BrokerProcess;
import dev.waypost.bench.NumberedPublisher;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** Clients that take all of something that other virtual hosts need too. */
final class SharedResourceClients {
    static final List<CarelessClient> ALL = List.of(
            new DeadLetterLoop(),
            new MassExpiry(),
            new ManyPolicies(),
            new SlowPattern(),
            new DedupIds(),
            new ManyQueues(),
            new WideCheckpoint(),
            new IdleSockets(),
            new IdleConnections());

    private SharedResourceClients() {}

    /** Each expiry makes a copy for every queue that the message has not been in. */
    record DeadLetterLoop() implements CarelessClient {
        @Override
        public void run(ClientSession session) throws Exception {
            new BulkRequests(session.channel())
                    .fanout(12, Map.of("x-message-ttl", 0, "x-dead-letter-exchange", FANOUT))
                    .publish(1, i -> PLAIN);
            TimeUnit.SECONDS.sleep(10);
        }
    }

    record MassExpiry() implements CarelessClient {
        @Override
        public void run(ClientSession session) throws Exception {
            Channel channel = session.channel();
            BulkRequests bulk = new BulkRequests(channel)
                    .fanout(100, Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", "expired"));
            channel.queueDeclare("expired", true, false, false, NONE);
            bulk.publish(
                    10_000,
                    i -> NumberedPublisher.persistent().expiration("1000").build());
        }
    }

    record ManyPolicies() implements CarelessClient {
        @Override
        public void run(ClientSession session) throws Exception {
            new BulkRequests(session.channel()).queues(10_000, NONE);
            var policies = IntStream.range(0, 999)
                    .mapToObj(i -> Map.of(
                            "vhost",
                            "/",
                            "name",
                            "p" + i,
                            "pattern",
                            "^q" + i + ".$",
                            "priority",
                            i,
                            "definition",
                            Map.of("max-length", 1000 + i)))
                    .toList();
            session.http("POST", "/api/definitions", Map.of("policies", policies));
        }
    }

    /** The pattern backtracks on every name. */
    record SlowPattern() implements CarelessClient {
        @Override
        public void run(ClientSession session) throws Exception {
            Channel channel = session.channel();
            new BulkRequests(channel)
                    .repeat(10_000, i -> channel.queueDeclareNoWait("a".repeat(100) + i, true, false, false, NONE));
            session.http(
                    "PUT",
                    "/api/policies/%2F/slow",
                    Map.of("pattern", "(.*a){20}$", "definition", Map.of("max-length", 1)));
        }
    }

    record DedupIds() implements CarelessClient {
        @Override
        public void run(ClientSession session) throws Exception {
            new BulkRequests(session.channel())
                    .fanout(100, Map.of("x-dedup-window", 3_600_000, "x-max-length", 1))
                    .publish(
                            61_000,
                            i -> NumberedPublisher.persistent()
                                    .messageId("id" + i)
                                    .build());
        }
    }

    record ManyQueues() implements CarelessClient {
        @Override
        public void run(ClientSession session) throws Exception {
            new BulkRequests(session.channel()).queues(100_001, NONE);
        }
    }

    /** Has the broker list all its queues and bindings, for a checkpoint and for an operator. */
    record WideCheckpoint() implements CarelessClient {
        @Override
        public void run(ClientSession session) throws Exception {
            new BulkRequests(session.channel())
                    .fanout(20_000, NONE)
                    .bindings(60_000, "amq.direct", Integer::toString, i -> NONE)
                    .publish(5, i -> PLAIN)
                    .causeCheckpoint();
            for (String path :
                    List.of("/api/overview", "/api/queues", "/api/bindings", "/api/definitions", "/metrics")) {
                session.http("GET", path, null);
            }
        }
    }

    /** Sockets that never log in, while a checkpoint needs file descriptors. */
    record IdleSockets() implements CarelessClient {
        @Override
        public void prepare(BrokerProcess broker, ClientSession session) throws Exception {
            restartWithFewFiles(broker);
        }

        @Override
        public void run(ClientSession session) throws Exception {
            BulkRequests bulk = new BulkRequests(session.channel());
            try {
                session.inParallel(
                        1000, thread -> session.openSocket(thread % 2 == 0 ? session.amqpUri() : session.httpUri()));
            } finally {
                bulk.causeCheckpoint();
            }
        }
    }

    record IdleConnections() implements CarelessClient {
        @Override
        public void prepare(BrokerProcess broker, ClientSession session) throws Exception {
            restartWithFewFiles(broker);
        }

        @Override
        public void run(ClientSession session) throws Exception {
            BulkRequests bulk = new BulkRequests(session.channel());
            try {
                for (int i = 0; i < 1000; i++) {
                    session.connect();
                }
            } finally {
                bulk.causeCheckpoint();
            }
        }
    }

    private static void restartWithFewFiles(BrokerProcess broker) throws IOException {
        broker.stop();
        broker.limitOpenFiles(512);
        broker.start();
    }
}
