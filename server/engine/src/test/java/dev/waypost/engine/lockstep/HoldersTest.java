package dev.waypost.engine.lockstep;

import static dev.waypost.engine.harness.Samples.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.field.Arguments;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.harness.TestBroker;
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
class HoldersTest {
    private static final int STEPS = 400;
    private static final int DELIVERY_LIMIT = 3;
    private static final int HALF_OF_THE_ATTEMPTS = 2;

    private final List<Holder> holders = new ArrayList<>();
    private final Set<String> lostLastTime = new HashSet<>();
    private TestBroker broker;

    @Property(seed = "1", tries = 20)
    void onlyOneConsumerOfASingleActiveQueueEverHoldsMessages(@ForAll long seed) {
        Set<Integer> everActive = new HashSet<>();
        run(seed, table("x-single-active-consumer", true), () -> {
            List<Integer> busy = IntStream.range(0, holders.size())
                    .filter(i -> !holders.get(i).held.isEmpty())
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
                () -> holders.forEach(holder -> holder.held.stream()
                        .filter(delivery -> isSuspect(holder, delivery))
                        .map(holder.client::textOf)
                        .forEach(body -> {
                            Invariant.A_SUSPECT_IS_ALONE_ON_ITS_CONNECTION.check(
                                    holder.held.size() == 1, "seed " + seed + ": in company", body);
                            suspects.add(body);
                        })));
        assertThat(suspects).isNotEmpty();
    }

    private void run(long seed, FieldTable arguments, Runnable check) {
        RandomGenerator random = new SplittableRandom(seed);
        broker = TestBroker.started();
        broker.connect().declare("q", arguments);
        lostLastTime.clear();
        connectAll();
        for (int step = 0; step < STEPS; step++) {
            act(random, "m" + step);
            holders.forEach(holder -> holder.held.addAll(holder.client.take(Event.Delivered.class)));
            check.run();
        }
    }

    private void act(RandomGenerator random, String newBody) {
        int index = random.nextInt(holders.size());
        Holder holder = holders.get(index);
        int roll = random.nextInt(100);
        if (roll < 25) {
            holder.client.publish("q", newBody);
        } else if (roll < 35) {
            holder.client.call(new Request.Cancel("q"));
            holder.client.consume("q");
        } else if (roll < 55) {
            holder.held.forEach(delivery -> lostLastTime.add(holder.client.textOf(delivery)));
            holder.client.loseConnection();
            holders.set(index, new Holder(broker.connect()));
        } else if (roll < 57) {
            broker.crash();
            connectAll();
        } else if (!holder.held.isEmpty()) {
            Event.Delivered delivery = holder.held.remove(random.nextInt(holder.held.size()));
            lostLastTime.remove(holder.client.textOf(delivery));
            holder.client.settle(delivery.deliveryTag(), roll < 70 ? Request.Verdict.REQUEUE : Request.Verdict.ACK);
        }
    }

    private void connectAll() {
        holders.clear();
        Stream.generate(broker::connect).limit(3).map(Holder::new).forEach(holders::add);
    }

    private boolean isSuspect(Holder holder, Event.Delivered delivery) {
        long failures =
                Arguments.accepted(delivery.message().headers()).number("x-delivery-count", 0, Long.MAX_VALUE, 0);
        return failures >= HALF_OF_THE_ATTEMPTS && lostLastTime.contains(holder.client.textOf(delivery));
    }

    private static final class Holder {
        final TestClient client;
        final List<Event.Delivered> held = new ArrayList<>();

        Holder(TestClient client) {
            this.client = client;
            client.call(new Request.SetPrefetch(4, false));
            client.consume("q");
        }
    }
}
