package dev.waypost.engine.lockstep;

import static dev.waypost.engine.harness.TestMessages.table;
import static dev.waypost.engine.simulation.Invariant.A_DELAYED_MESSAGE_ARRIVES_ONCE_AND_ON_TIME;
import static dev.waypost.engine.simulation.Invariant.WHAT_IS_UNUSED_GOES_AND_NOTHING_ELSE;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.definition.BindingDestination;
import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.definition.ExchangeType;
import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.harness.SimulatedDeployment;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.engine.harness.TestMessages;
import dev.waypost.engine.simulation.SimulationCoverage;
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
final class AutoDeleteScenario {
    private static final String EXCHANGE = "later";
    private static final String UNROUTABLE = "waypost.unroutable";
    private static final long LEASE_MILLIS = 1505;

    private final RandomGenerator random;
    private final SimulatedDeployment broker;
    private final SimulationCoverage coverage;
    private final Map<TemporaryQueue, List<String>> queues = new EnumMap<>(TemporaryQueue.class);

    /** Consumers that never have room, and so only keep their queues in use. */
    private final Map<TemporaryQueue, TestClient> watchers = new EnumMap<>(TemporaryQueue.class);

    private final List<Delayed> delayed = new ArrayList<>();
    private final List<String> unroutable = new ArrayList<>();
    private long leaseEndsAtMillis;
    private int lastSerial;

    private enum TemporaryQueue {
        AUTO_DELETE,
        LEASED
    }

    private record Delayed(String body, TemporaryQueue target, long dueAtMillis) {}

    AutoDeleteScenario(RandomGenerator random, SimulatedDeployment broker, SimulationCoverage coverage) {
        this.random = random;
        this.broker = broker;
        this.coverage = coverage;
    }

    static void declareWith(TestClient client) {
        client.declare(UNROUTABLE);
    }

    /** The next action, which may meet an outage. */
    LockstepAction next(LockstepClient client) {
        TemporaryQueue temporaryQueue = randomQueue();
        return queues.isEmpty() || random.nextInt(5) == 0
                ? declare(client, temporaryQueue)
                : publish(client, temporaryQueue);
    }

    /** Compares one queue with the model, and then starts or stops consuming from it. */
    void visit() {
        TemporaryQueue temporaryQueue = randomQueue();
        TestClient client = broker.connect();
        boolean exists = exists(temporaryQueue, client);
        WHAT_IS_UNUSED_GOES_AND_NOTHING_ELSE.check(
                exists == queues.containsKey(temporaryQueue), temporaryQueue + " exists", exists);
        if (exists) {
            compare(temporaryQueue.name(), queues.get(temporaryQueue), client);
            renewLease(temporaryQueue);
            changeUse(temporaryQueue);
        }
        client.disconnect();
    }

    /** When both are overdue, a lease ends before a message is routed. */
    void catchUp() {
        if (isLeaseOver()) {
            queues.remove(TemporaryQueue.LEASED);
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

    /** A new engine renews a queue's lease, unless that had ended durably. */
    void engineChanged() {
        if (isLeaseOver() && !exists(TemporaryQueue.LEASED, broker.connect())) {
            queues.remove(TemporaryQueue.LEASED);
        }
        renewLease(TemporaryQueue.LEASED);
    }

    /** A restart deletes no queue with its consumers. */
    void restarted() {
        engineChanged();
        coverage.countIf(watchers.containsKey(TemporaryQueue.AUTO_DELETE), "auto-delete queue outlived its broker");
        watchers.clear();
    }

    void inspect(TestClient inspector) {
        compare(UNROUTABLE, unroutable, inspector);
    }

    private LockstepAction declare(LockstepClient client, TemporaryQueue temporaryQueue) {
        FieldTable arguments = temporaryQueue == TemporaryQueue.LEASED ? table("x-expires", LEASE_MILLIS) : table();
        Stream<Request> requests = Stream.of(
                new Request.DeclareExchange(new ExchangeDeclaration(
                        EXCHANGE, ExchangeType.DELAYED, true, true, false, table("x-delayed-type", "direct"))),
                new Request.DeclareQueue(new QueueDeclaration(
                        temporaryQueue.name(), true, false, temporaryQueue == TemporaryQueue.AUTO_DELETE, arguments)),
                new Request.Bind(new Binding(
                        EXCHANGE, BindingDestination.queue(temporaryQueue.name()), temporaryQueue.name(), table())));
        return new LockstepAction(
                client,
                requests.map(request -> LockstepClient.on(LockstepClient.MAIN, request))
                        .toList(),
                () -> {
                    queues.putIfAbsent(temporaryQueue, new ArrayList<>());
                    renewLease(temporaryQueue);
                });
    }

    private LockstepAction publish(LockstepClient client, TemporaryQueue target) {
        long delayMillis = 5 + 10 * random.nextLong(400);
        Delayed sent = new Delayed("later-" + ++lastSerial, target, broker.nowMillis() + delayMillis);
        Message message = TestMessages.message(EXCHANGE, target.name(), sent.body(), table("x-delay", delayMillis));
        return LockstepAction.of(client, new Request.Publish(message, false), () -> delayed.add(sent));
    }

    private void changeUse(TemporaryQueue temporaryQueue) {
        TestClient watcher = watchers.remove(temporaryQueue);
        if (watcher != null) {
            watcher.disconnect();
            if (temporaryQueue == TemporaryQueue.AUTO_DELETE) {
                queues.remove(temporaryQueue);
                coverage.countIf(true, "auto-deleted");
            }
        } else if (random.nextBoolean()) {
            watcher = broker.connectWithoutReading();
            watcher.consume(temporaryQueue.name());
            watchers.put(temporaryQueue, watcher);
        }
    }

    private void renewLease(TemporaryQueue temporaryQueue) {
        if (temporaryQueue == TemporaryQueue.LEASED) {
            leaseEndsAtMillis = broker.nowMillis() + LEASE_MILLIS;
        }
    }

    private boolean isLeaseOver() {
        return queues.containsKey(TemporaryQueue.LEASED)
                && !watchers.containsKey(TemporaryQueue.LEASED)
                && leaseEndsAtMillis <= broker.nowMillis();
    }

    private TemporaryQueue randomQueue() {
        return random.nextBoolean() ? TemporaryQueue.AUTO_DELETE : TemporaryQueue.LEASED;
    }

    private static boolean exists(TemporaryQueue temporaryQueue, TestClient client) {
        return client.call(new Request.InspectQueue(temporaryQueue.name())) instanceof Event.QueueStatus;
    }

    private void compare(String queue, List<String> expected, TestClient client) {
        List<String> found = client.drain(queue);
        if (broker.hasShards()) {
            // Messages that wait on different shards have no order among them.
            found.sort(Comparator.comparingInt(expected::indexOf));
        }
        A_DELAYED_MESSAGE_ARRIVES_ONCE_AND_ON_TIME.check(
                found.equals(expected), "expected " + expected + " in " + queue + " and found", found);
        expected.clear();
    }
}
