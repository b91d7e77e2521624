package dev.waypost.bench.scale;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.DeliverCallback;
import com.rabbitmq.client.MessageProperties;
import dev.waypost.bench.BrokerOptions;
import dev.waypost.bench.BrokerProcess;
import dev.waypost.bench.NumberBody;
import dev.waypost.bench.NumberedPublisher;
import dev.waypost.bench.PositiveCount;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Shows what a queue costs when there are many. */
@Command(name = "queues", description = "Declares many queues, fills them, restarts, drains and deletes them.")
public final class QueuesScenario implements Callable<Integer> {
    private static final long TIMEOUT_SECONDS = 120;

    @Mixin
    BrokerOptions options = new BrokerOptions();

    @Option(names = "--queues", converter = PositiveCount.class, description = "How many.")
    int queues = 40_000;

    @Option(names = "--messages", converter = PositiveCount.class, description = "How many each gets.")
    int messages = 25;

    @Override
    public Integer call() throws Exception {
        long total = (long) queues * messages;
        try (BrokerProcess broker = options.newBroker()) {
            broker.trackDirectMemory();
            broker.start();
            Footprint.of(broker).print("at first");
            Channel first = broker.newChannel();
            UnitCost.measureEach(
                    broker, "declare", queues, i -> first.queueDeclare(name(i), true, false, false, Map.of()));
            NumberedPublisher publisher = new NumberedPublisher(
                    first,
                    "",
                    number -> name(number % queues),
                    number -> MessageProperties.MINIMAL_PERSISTENT_BASIC,
                    number -> NumberBody.of(number / queues));
            UnitCost.measure(broker, "publish", total, () -> publisher.publishUpTo(total));
            Footprint.of(broker).print("filled");

            broker.crashAndRestart();
            Channel second = broker.newChannel();
            UnitCost.measure(broker, "subscribe and deliver", total, () -> drain(second));
            Footprint.of(broker).print("drained, with a consumer each");
            UnitCost.measureEach(broker, "delete", queues, i -> second.queueDelete(name(i)));
            Footprint.of(broker).print("deleted");
        }
        return ExitCode.OK;
    }

    private void drain(Channel channel) throws IOException, InterruptedException {
        CountDownLatch unfinished = new CountDownLatch(queues);
        for (int i = 0; i < queues; i++) {
            AtomicLong next = new AtomicLong();
            DeliverCallback take = (tag, delivery) -> {
                channel.basicAck(delivery.getEnvelope().getDeliveryTag(), false);
                if (NumberBody.read(delivery.getBody()) == next.get() && next.incrementAndGet() == messages) {
                    unfinished.countDown();
                }
            };
            channel.basicConsume(name(i), false, take, tag -> {});
        }
        if (!unfinished.await(TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
            throw new IllegalStateException(unfinished.getCount() + " queues did not deliver all in order");
        }
    }

    private static String name(long number) {
        return "queue-" + number;
    }
}
