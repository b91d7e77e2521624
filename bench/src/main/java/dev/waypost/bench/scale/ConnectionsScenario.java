package dev.waypost.bench.scale;

import com.rabbitmq.client.AMQP;
import dev.waypost.bench.BrokerOptions;
import dev.waypost.bench.BrokerProcess;
import dev.waypost.bench.MinimalAmqpClient;
import dev.waypost.bench.PositiveCount;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Shows what a connection costs when there are many. */
@Command(name = "connections", description = "Opens many connections, each of which sends to a queue of its own.")
public final class ConnectionsScenario implements Callable<Integer> {
    private static final int BUFFER_BYTES = 4096;

    @Mixin
    BrokerOptions options = new BrokerOptions();

    @Option(names = "--connections", converter = PositiveCount.class, description = "How many.")
    int connections = 5_000;

    @Option(
            names = "--messages",
            converter = PositiveCount.class,
            description = "How many warm up, and how many are timed.")
    int messages = 250_000;

    private final List<MinimalAmqpClient> clients = new ArrayList<>();

    @Override
    public Integer call() throws Exception {
        int rounds = Math.max(1, messages / connections);
        try (BrokerProcess broker = options.newBroker("--max-connections=" + connections)) {
            broker.trackDirectMemory();
            broker.start();
            Footprint.of(broker).print("at first");
            UnitCost.measureEach(broker, "connect, declare and subscribe", connections, i -> {
                MinimalAmqpClient client = new MinimalAmqpClient(broker.uri(), BUFFER_BYTES);
                client.call(
                        new AMQP.Queue.Declare.Builder()
                                .queue(queue(i))
                                .durable()
                                .build(),
                        AMQP.Queue.DeclareOk.class);
                client.consume(queue(i), 10);
                clients.add(client);
            });
            Footprint.of(broker).print("connected");
            passMessages(0, rounds);
            UnitCost.measure(
                    broker,
                    "publish, deliver and ack",
                    (long) rounds * connections,
                    () -> passMessages(rounds, 2 * rounds));
            Footprint.of(broker).print("after traffic");
            UnitCost.measureEach(
                    broker, "close", connections, i -> clients.get(i).close());
            Footprint.of(broker).print("closed");
        }
        return ExitCode.OK;
    }

    /** In each round, every connection has one message in flight at the same time. */
    private void passMessages(int fromRound, int toRound) throws IOException {
        for (int round = fromRound; round < toRound; round++) {
            for (int i = 0; i < connections; i++) {
                clients.get(i).publish("", queue(i), round);
            }
            for (MinimalAmqpClient client : clients) {
                client.receive(round);
                client.acknowledgeUpTo(round + 1L);
            }
        }
    }

    private static String queue(int connection) {
        return "queue-" + connection;
    }
}
