package dev.waypost.engine.multiplex;

import static dev.waypost.engine.simulation.Invariant.A_KEY_KEEPS_ITS_ORDER;
import static dev.waypost.engine.simulation.Invariant.A_MESSAGE_DIES_EXACTLY_AT_ITS_LIMIT;
import static dev.waypost.engine.simulation.Invariant.A_SURVIVING_CLIENT_IS_NEVER_CLOSED;
import static dev.waypost.engine.simulation.Invariant.CLIENTS_LEAVE_NOTHING_BEHIND;
import static dev.waypost.engine.simulation.Invariant.EVERY_QUEUE_DRAINS;
import static dev.waypost.engine.simulation.Invariant.NOTHING_CONFIRMED_IS_LOST;
import static dev.waypost.engine.simulation.Invariant.NOTHING_IS_DELIVERED_TWICE;
import static dev.waypost.engine.simulation.Invariant.NOTHING_STALLS;
import static dev.waypost.engine.simulation.Invariant.ONE_MESSAGE_OF_A_KEY_IS_UNACKED_AT_A_TIME;
import static dev.waypost.engine.simulation.Invariant.THE_DELIVERY_COUNT_IS_EXACT;
import static dev.waypost.engine.simulation.Invariant.THE_PREFETCH_LIMIT_HOLDS;

import dev.waypost.engine.api.client.ClientPeer;
import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Output;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.Submission;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperty;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.SimulatedShards;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.engine.harness.TestMessages;
import dev.waypost.engine.simulation.Invariant;
import dev.waypost.engine.simulation.SimulationCoverage;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/**
 * One seeded run in which a busy queue with order keys, retries and de-duplication moves again and again, and its dead
 * queue too. Shards stall and lose what they send each other, and the power is cut at any moment.
 */
final class MoveRun {
    private static final String QUEUE = "orders";
    private static final String DEAD = "failed";
    private static final int SHARDS = 3;
    private static final int RESTARTS = 4;
    private static final int PREFETCH = 3;
    private static final int DELIVERY_LIMIT = 3;

    private final long seed;
    private final RandomGenerator random;
    private final SimulationCoverage coverage;
    private final SimulatedShards node;
    private final List<Order> orders = new ArrayList<>();
    private final List<Client> clients = new ArrayList<>();

    MoveRun(long seed, SimulationCoverage coverage) {
        this.seed = seed;
        this.random = new SplittableRandom(seed);
        this.coverage = coverage;
        this.node = new SimulatedShards(SHARDS, SimulatedEngine.TINY, random.nextLong());
    }

    void run() {
        Invariant.checkRun(seed, this::runToEnd, () -> "after " + orders.size() + " messages");
    }

    private void runToEnd() {
        node.loseForwardsOneIn(random.nextInt(5, 50));
        node.start();
        TestClient setup = node.connect();
        setup.declare(DEAD);
        setup.declare(
                QUEUE,
                TestMessages.table(
                        "x-dedup-window",
                        86_400_000,
                        "x-delayed-retry-min",
                        20,
                        "x-delayed-retry-max",
                        40,
                        "x-delayed-retry-type",
                        "all",
                        "x-delivery-limit",
                        DELIVERY_LIMIT,
                        "x-order-on-dead",
                        "block",
                        "x-dead-letter-exchange",
                        "",
                        "x-dead-letter-routing-key",
                        DEAD));
        for (int life = 0; life < RESTARTS; life++) {
            actAtRandom();
            coverage.countIf(!node.movingQueues().isEmpty(), "outage during a move");
            node.takeDown(random.nextInt(4) > 0);
            // An ack may be lost with the power, and its message is then delivered again.
            orders.forEach(order -> order.mayReturn = true);
            node.start();
        }
        actAtRandom();
        drain();
    }

    private void actAtRandom() {
        clients.clear();
        IntStream.range(0, 3).forEach(i -> clients.add(new Client(i > 0)));
        int maxSteps = random.nextInt(10, 300);
        int publishPercent = random.nextInt(20, 90);
        int stalled = -1;
        for (int actions = random.nextInt(250); actions > 0; actions--) {
            if (random.nextInt(100) < publishPercent) {
                clients.get(0).publish();
            } else {
                clients.get(random.nextInt(1, clients.size())).settleOne(random.nextInt(3) > 0);
            }
            if (random.nextInt(15) == 0) {
                node.beginMove(random.nextInt(3) == 0 ? DEAD : QUEUE);
            } else if (random.nextInt(40) == 0) {
                node.setStalled(stalled, false);
                stalled = random.nextInt(-3, SHARDS);
                node.setStalled(stalled, true);
            }
            node.setClock(node.nowMillis() + random.nextInt(4));
            for (int steps = random.nextInt(maxSteps); steps > 0 && node.step(); steps--) {}
        }
        node.setStalled(stalled, false);
    }

    /** Acks all, and discards the dead letters, which frees their keys. */
    private void drain() {
        TestClient operator = node.connect();
        for (int idleRounds = 0; idleRounds < 3; ) {
            node.advanceMillis(300);
            boolean hasSettled =
                    clients.stream().filter(client -> client.settleOne(true)).count() > 0;
            if (operator.call(new Request.Get(DEAD, false)) instanceof Event.Got letter) {
                orders.get(Integer.parseInt(operator.textOf(letter))).died();
                operator.settle(letter.deliveryTag(), Request.AckType.ACK);
                hasSettled = true;
            }
            idleRounds = hasSettled ? 0 : idleRounds + 1;
        }
        for (Order order : orders) {
            NOTHING_CONFIRMED_IS_LOST.check(!order.isConfirmed || order.hasEnded, "never ended", order);
        }
        EVERY_QUEUE_DRAINS.check(operator.queuedCount(QUEUE) == 0, "left in", QUEUE);
        NOTHING_STALLS.check(
                node.movingQueues().isEmpty() && clients.get(0).unconfirmed.isEmpty(),
                "still moving",
                node.movingQueues());
        CLIENTS_LEAVE_NOTHING_BEHIND.check(node.leftovers().isEmpty(), "left behind", node.leftovers());
    }

    private final class Order {
        final int number = orders.size();
        final int key = random.nextInt(-2, 5);
        boolean isConfirmed;
        boolean hasEnded;
        boolean mayReturn;
        boolean wasDelivered;
        int failures;

        void delivered(int failuresSeen) {
            NOTHING_IS_DELIVERED_TWICE.check(!hasEnded || mayReturn, "after its end", this);
            THE_DELIVERY_COUNT_IS_EXACT.check(
                    mayReturn ? failuresSeen <= failures : failuresSeen == failures, failuresSeen + " failures", this);
            for (Order other : key < 0 ? List.<Order>of() : orders) {
                if (other.key == key && other != this) {
                    ONE_MESSAGE_OF_A_KEY_IS_UNACKED_AT_A_TIME.check(
                            clients.stream().noneMatch(client -> client.held.containsValue(other)),
                            "beside " + other,
                            this);
                    A_KEY_KEEPS_ITS_ORDER.check(
                            other.number < number ? other.hasEnded || !other.isConfirmed : !other.wasDelivered,
                            "and " + other,
                            this);
                }
            }
            failures = failuresSeen;
            wasDelivered = true;
            hasEnded = false;
            mayReturn = false;
        }

        void died() {
            A_MESSAGE_DIES_EXACTLY_AT_ITS_LIMIT.check(!hasEnded && failures > DELIVERY_LIMIT, "died", this);
            hasEnded = true;
            coverage.countIf(key >= 0, "dead letter held a key");
        }

        @Override
        public String toString() {
            return "%d (key %d, %d failures)".formatted(number, key, failures);
        }
    }

    private final class Client implements ClientPeer {
        final NavigableMap<Long, Order> unconfirmed = new TreeMap<>();
        final NavigableMap<Long, Order> held = new TreeMap<>();
        private long publishedCount;

        Client(boolean consumes) {
            submit(0, SimulatedEngine.LOGIN);
            submit(1, new Request.OpenChannel());
            submit(1, consumes ? new Request.SetPrefetch(PREFETCH, false) : new Request.SelectConfirms());
            if (consumes) {
                submit(1, new Request.Consume(QUEUE, "", false, false, FieldTable.EMPTY));
            }
        }

        /** Some are repeats of a message that was confirmed. */
        void publish() {
            Order order = orders.isEmpty() ? null : orders.get(random.nextInt(orders.size()));
            if (order == null || !order.isConfirmed || random.nextInt(5) > 0) {
                order = new Order();
                orders.add(order);
            }
            unconfirmed.put(++publishedCount, order);
            FieldTable headers =
                    order.key < 0 ? FieldTable.EMPTY : TestMessages.table("x-order-key", "key-" + order.key);
            String id = String.valueOf(order.number);
            submit(1, new Request.Publish(TestMessages.messageWithId(id, QUEUE, id, headers), true));
        }

        /** Returns false if it holds none. */
        boolean settleOne(boolean succeeds) {
            if (held.isEmpty()) {
                return false;
            }
            long tag = List.copyOf(held.keySet()).get(random.nextInt(held.size()));
            Order order = held.remove(tag);
            order.hasEnded = succeeds && order.number % 11 != 0;
            order.failures += order.hasEnded ? 0 : 1;
            coverage.countIf(
                    node.movingQueues().contains(QUEUE),
                    order.hasEnded ? "ack during a move" : "failure during a move");
            submit(
                    1,
                    new Request.Settle(
                            tag, false, order.hasEnded ? Request.AckType.ACK : Request.AckType.REJECT_REQUEUE));
            return true;
        }

        @Override
        public void send(List<Output> outputs) {
            for (Output output : outputs) {
                if (output.event() instanceof Event.Confirmed confirmed) {
                    var settled = unconfirmed.subMap(
                            confirmed.multiple() ? 0 : confirmed.sequence(), true, confirmed.sequence(), true);
                    settled.values().forEach(order -> order.isConfirmed = true);
                    settled.clear();
                } else if (output.event() instanceof Event.Delivered delivered) {
                    Order order = orders.get(
                            Integer.parseInt(delivered.message().properties().text(MessageProperty.MESSAGE_ID)));
                    NOTHING_IS_DELIVERED_TWICE.check(
                            clients.stream().noneMatch(client -> client.held.containsValue(order)),
                            "while unacked",
                            order);
                    order.delivered(delivered.failures());
                    held.put(delivered.deliveryTag(), order);
                    THE_PREFETCH_LIMIT_HOLDS.check(held.size() <= PREFETCH, "held", held);
                } else {
                    A_SURVIVING_CLIENT_IS_NEVER_CLOSED.check(false, "got", output);
                }
            }
        }

        @Override
        public boolean hasRoom() {
            return true;
        }

        @Override
        public void reserve(Message message) {}

        private void submit(int channel, Request request) {
            node.submit(new Submission(this, List.of(new Command(channel, 0, false, request)), () -> {}));
        }
    }
}
