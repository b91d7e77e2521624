package dev.waypost.engine.lockstep;

import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.message.ArgumentReader;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.engine.simulation.Invariant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Which consumers may hold which messages at once, while consumers fail at random and the broker crashes. */
class ExclusiveDeliveryTest {
    private static final int STEPS = 400;
    private static final int DELIVERY_LIMIT = 3;
    private static final int HALF_OF_THE_ATTEMPTS = 2;

    private final List<TestConsumer> consumers = new ArrayList<>();
    private final Set<String> lostLastTime = new HashSet<>();
    private SimulatedEngine broker;

    @Property(seed = "1", tries = 20)
    void onlyOneConsumerOfASingleActiveQueueEverHoldsMessages(@ForAll long seed) {
        Set<Integer> everActive = new HashSet<>();
        run(seed, table("x-single-active-consumer", true), () -> {
            List<Integer> busy = IntStream.range(0, consumers.size())
                    .filter(i -> !consumers.get(i).held.isEmpty())
                    .boxed()
                    .toList();
            Invariant.A_STANDBY_WAITS_FOR_THE_FORMER_CONSUMER.check(
                    busy.size() <= 1, "seed " + seed + ": at work together", busy);
            everActive.addAll(busy);
        });
        assertThat(everActive).hasSizeGreaterThan(1);
    }

    @Property(seed = "1", tries = 20)
    void aSuspectIsNeverHeldBesideAnotherMessage(@ForAll long seed) {
        Set<String> suspects = new HashSet<>();
        run(
                seed,
                table("x-delivery-limit", DELIVERY_LIMIT),
                () -> consumers.forEach(testConsumer -> testConsumer.held.stream()
                        .filter(delivery -> isSuspect(testConsumer, delivery))
                        .map(testConsumer.client::textOf)
                        .forEach(body -> {
                            Invariant.A_SUSPECT_IS_ALONE_ON_ITS_CONNECTION.check(
                                    testConsumer.held.size() == 1, "seed " + seed + ": in company", body);
                            suspects.add(body);
                        })));
        assertThat(suspects).isNotEmpty();
    }

    private void run(long seed, FieldTable arguments, Runnable check) {
        RandomGenerator random = new SplittableRandom(seed);
        broker = SimulatedEngine.started();
        broker.connect().declare("q", arguments);
        lostLastTime.clear();
        connectAll();
        for (int step = 0; step < STEPS; step++) {
            act(random, "m" + step);
            consumers.forEach(
                    testConsumer -> testConsumer.held.addAll(testConsumer.client.take(Event.Delivered.class)));
            check.run();
        }
    }

    private void act(RandomGenerator random, String newBody) {
        int index = random.nextInt(consumers.size());
        TestConsumer testConsumer = consumers.get(index);
        int roll = random.nextInt(100);
        if (roll < 25) {
            testConsumer.client.publish("q", newBody);
        } else if (roll < 35) {
            testConsumer.client.call(new Request.Cancel("q"));
            testConsumer.client.consume("q");
        } else if (roll < 55) {
            testConsumer.held.forEach(delivery -> lostLastTime.add(testConsumer.client.textOf(delivery)));
            testConsumer.client.loseConnection();
            consumers.set(index, new TestConsumer(broker.connect()));
        } else if (roll < 57) {
            broker.crash();
            connectAll();
        } else if (!testConsumer.held.isEmpty()) {
            Event.Delivered delivery = testConsumer.held.remove(random.nextInt(testConsumer.held.size()));
            lostLastTime.remove(testConsumer.client.textOf(delivery));
            testConsumer.client.settle(
                    delivery.deliveryTag(), roll < 70 ? Request.AckType.NACK_REQUEUE : Request.AckType.ACK);
        }
    }

    private void connectAll() {
        consumers.clear();
        Stream.generate(broker::connect).limit(3).map(TestConsumer::new).forEach(consumers::add);
    }

    private boolean isSuspect(TestConsumer testConsumer, Event.Delivered delivery) {
        long failures =
                ArgumentReader.lenient(delivery.message().headers()).number("x-delivery-count", 0, Long.MAX_VALUE, 0);
        return failures >= HALF_OF_THE_ATTEMPTS && lostLastTime.contains(testConsumer.client.textOf(delivery));
    }

    private static final class TestConsumer {
        final TestClient client;
        final List<Event.Delivered> held = new ArrayList<>();

        TestConsumer(TestClient client) {
            this.client = client;
            client.call(new Request.SetPrefetch(4, false));
            client.consume("q");
        }
    }
}
