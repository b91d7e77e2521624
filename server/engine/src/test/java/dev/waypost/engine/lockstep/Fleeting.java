package dev.waypost.engine.lockstep;

import static dev.waypost.engine.harness.Samples.table;
import static dev.waypost.engine.simulation.Invariant.A_DELAYED_MESSAGE_ARRIVES_ONCE_AND_ON_TIME;
import static dev.waypost.engine.simulation.Invariant.WHAT_IS_UNUSED_GOES_AND_NOTHING_ELSE;

import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.harness.Deployment;
import dev.waypost.engine.harness.Samples;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.engine.match.Binding;
import dev.waypost.engine.match.Destination;
import dev.waypost.engine.match.ExchangeType;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.queue.QueueDeclaration;
import dev.waypost.engine.simulation.Coverage;
import dev.waypost.engine.topology.ExchangeDeclaration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/**
 * Topology that deletes itself, beside the other queues: an auto-delete {@code x-delay} exchange, an auto-delete
 * queue and a queue with {@code x-expires}. So a delayed message often has no route when it is due.
 */
final class Fleeting {
    private static final String EXCHANGE = "later";
    private static final String UNROUTABLE = "waypost.unroutable";
    private static final long LEASE_MILLIS = 1505;

    private final RandomGenerator random;
    private final Deployment broker;
    private final Coverage coverage;
    private final Map<Lodging, List<String>> queues = new EnumMap<>(Lodging.class);

    /** Consumers that never have room, and so only keep their queues in use. */
    private final Map<Lodging, TestClient> watchers = new EnumMap<>(Lodging.class);

    private final List<Delayed> delayed = new ArrayList<>();
    private final List<String> unroutable = new ArrayList<>();
    private long leaseEndsAtMillis;
    private int lastSerial;

    private enum Lodging {
        AUTO_DELETE,
        LEASED
    }

    private record Delayed(String body, Lodging target, long dueAtMillis) {}

    Fleeting(RandomGenerator random, Deployment broker, Coverage coverage) {
        this.random = random;
        this.broker = broker;
        this.coverage = coverage;
    }

    static void declareWith(TestClient client) {
        client.declare(UNROUTABLE);
    }

    /** The next action, which may meet an outage. */
    Step next(Worker worker) {
        Lodging lodging = someLodging();
        return queues.isEmpty() || random.nextInt(5) == 0 ? declare(worker, lodging) : publish(worker, lodging);
    }

    /** Compares one queue with the model, and then starts or stops consuming from it. */
    void visit() {
        Lodging lodging = someLodging();
        TestClient client = broker.connect();
        boolean exists = exists(lodging, client);
        WHAT_IS_UNUSED_GOES_AND_NOTHING_ELSE.check(exists == queues.containsKey(lodging), lodging + " exists", exists);
        if (exists) {
            compare(lodging.name(), queues.get(lodging), client);
            renewLease(lodging);
            changeUse(lodging);
        }
        client.disconnect();
    }

    /** When both are overdue, a lease ends before a message is routed. */
    void catchUp() {
        if (isLeaseOver()) {
            queues.remove(Lodging.LEASED);
            coverage.countIf(true, "lease ended");
        }
        delayed.sort(Comparator.comparingLong(Delayed::dueAtMillis));
        while (!delayed.isEmpty() && delayed.get(0).dueAtMillis() <= broker.nowMillis()) {
            Delayed due = delayed.remove(0);
            coverage.countIf(true, queues.containsKey(due.target()) ? "x-delay routed" : "due without a route");
            coverage.countIf(queues.isEmpty(), "due without its exchange");
            queues.getOrDefault(due.target(), unroutable).add(due.body());
        }
    }

    /** A restart deletes no queue with its consumers, and renews a lease unless that had ended durably. */
    void restarted() {
        if (isLeaseOver() && !exists(Lodging.LEASED, broker.connect())) {
            queues.remove(Lodging.LEASED);
        }
        coverage.countIf(watchers.containsKey(Lodging.AUTO_DELETE), "auto-delete queue outlived its broker");
        watchers.clear();
        renewLease(Lodging.LEASED);
    }

    void inspect(TestClient inspector) {
        compare(UNROUTABLE, unroutable, inspector);
    }

    private Step declare(Worker worker, Lodging lodging) {
        FieldTable arguments = lodging == Lodging.LEASED ? table("x-expires", LEASE_MILLIS) : table();
        Stream<Request> requests = Stream.of(
                new Request.DeclareExchange(new ExchangeDeclaration(
                        EXCHANGE, ExchangeType.DELAYED, true, true, false, table("x-delayed-type", "direct"))),
                new Request.DeclareQueue(
                        new QueueDeclaration(lodging.name(), true, false, lodging == Lodging.AUTO_DELETE, arguments)),
                new Request.Bind(new Binding(EXCHANGE, Destination.queue(lodging.name()), lodging.name(), table())));
        return new Step(
                worker, requests.map(request -> Worker.on(Worker.MAIN, request)).toList(), () -> {
                    queues.putIfAbsent(lodging, new ArrayList<>());
                    renewLease(lodging);
                });
    }

    private Step publish(Worker worker, Lodging target) {
        long delayMillis = 5 + 10 * random.nextLong(400);
        Delayed sent = new Delayed("later-" + ++lastSerial, target, broker.nowMillis() + delayMillis);
        Message message = Samples.message(EXCHANGE, target.name(), sent.body(), table("x-delay", delayMillis));
        return Step.of(worker, new Request.Publish(message, false), () -> delayed.add(sent));
    }

    private void changeUse(Lodging lodging) {
        TestClient watcher = watchers.remove(lodging);
        if (watcher != null) {
            watcher.disconnect();
            if (lodging == Lodging.AUTO_DELETE) {
                queues.remove(lodging);
                coverage.countIf(true, "auto-deleted");
            }
        } else if (random.nextBoolean()) {
            watcher = broker.connect();
            watcher.stopReading();
            watcher.consume(lodging.name());
            watchers.put(lodging, watcher);
        }
    }

    private void renewLease(Lodging lodging) {
        if (lodging == Lodging.LEASED) {
            leaseEndsAtMillis = broker.nowMillis() + LEASE_MILLIS;
        }
    }

    private boolean isLeaseOver() {
        return queues.containsKey(Lodging.LEASED)
                && !watchers.containsKey(Lodging.LEASED)
                && leaseEndsAtMillis <= broker.nowMillis();
    }

    private Lodging someLodging() {
        return random.nextBoolean() ? Lodging.AUTO_DELETE : Lodging.LEASED;
    }

    private static boolean exists(Lodging lodging, TestClient client) {
        return client.call(new Request.InspectQueue(lodging.name())) instanceof Event.QueueStatus;
    }

    private static void compare(String queue, List<String> expected, TestClient client) {
        List<String> found = client.drain(queue);
        A_DELAYED_MESSAGE_ARRIVES_ONCE_AND_ON_TIME.check(
                found.equals(expected), "expected " + expected + " in " + queue + " and found", found);
        expected.clear();
    }
}
