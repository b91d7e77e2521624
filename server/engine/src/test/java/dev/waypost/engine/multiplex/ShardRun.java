package dev.waypost.engine.multiplex;

import dev.waypost.engine.api.definition.ExchangeType;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.SimulatedShards;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.engine.harness.TestMessages;
import dev.waypost.engine.simulation.Invariant;
import dev.waypost.engine.simulation.SimulationCoverage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One seeded run of busy clients on several shards. Shards stall, lose what they send each other and are added, and the
 * power is cut at any moment. Nothing is consumed for good until the end, when every queue is checked.
 */
final class ShardRun {
    static final String CHECKS = "checks";
    static final List<String> REJECTING = List.of("rejecting-1", "rejecting-2");

    private static final List<String> KEEPING = List.of("keeping-1", "keeping-2", "keeping-3");
    private static final List<String> DEAD = List.of("dead-1", "dead-2");
    private static final int RESTARTS = 5;
    private static final int MAX_SHARDS = 5;

    private final long seed;
    private final RandomGenerator random;
    private final SimulationCoverage coverage;
    private final SimulatedShards node;
    private final List<Sent> sent = new ArrayList<>();
    private final List<ShardRunPublisher> clients = new ArrayList<>();
    private int shardCount;

    ShardRun(long seed, SimulationCoverage coverage) {
        this.seed = seed;
        this.random = new SplittableRandom(seed);
        this.coverage = coverage;
        this.shardCount = random.nextInt(2, MAX_SHARDS);
        this.node = new SimulatedShards(shardCount, SimulatedEngine.TINY, random.nextLong());
    }

    void run() {
        Invariant.checkRun(seed, this::runToEnd, () -> "after " + sent.size() + " messages");
    }

    private void runToEnd() {
        node.loseForwardsOneIn(random.nextInt(3, 30));
        node.start();
        declare();
        for (int life = 0; life < RESTARTS; life++) {
            actAtRandom();
            coverage.countIf(
                    !clients.stream().allMatch(ShardRunPublisher::hasAllAnswers), "outage with publishes in flight");
            coverage.countIf(!node.movingQueues().isEmpty(), "outage during a move");
            node.takeDown(random.nextInt(4) > 0);
            node.start();
        }
        actAtRandom();
        do {
            node.runUntilIdle();
            node.advanceMillis(100);
        } while (clients.stream().filter(ShardRunPublisher::respond).count() > 0);
        Invariant.THE_BROKER_KEEPS_RUNNING.check(
                clients.stream().allMatch(ShardRunPublisher::hasAllAnswers), "at rest", "a request has no answer");
        coverage.countIf(node.lostCount() > 0, "forward lost");
        Invariant.THE_BROKER_KEEPS_RUNNING.check(node.movingQueues().isEmpty(), "still moving", node.movingQueues());
        check();
    }

    private void declare() {
        TestClient client = node.connect();
        client.declare(CHECKS);
        client.declareExchange("dead", ExchangeType.FANOUT, FieldTable.EMPTY);
        REJECTING.forEach(queue -> client.declare(queue, TestMessages.table("x-dead-letter-exchange", "dead")));
        for (String queue : KEEPING) {
            client.declare(queue);
            client.bind("amq.fanout", queue, "", FieldTable.EMPTY);
        }
        for (String queue : DEAD) {
            client.declare(queue);
            client.bind("dead", queue, "", FieldTable.EMPTY);
        }
    }

    private void actAtRandom() {
        clients.clear();
        IntStream.range(0, 3).forEach(i -> clients.add(new ShardRunPublisher(node, random, this::newMessage)));
        int maxSteps = random.nextInt(5, 200);
        int stalled = -1;
        for (int actions = random.nextInt(120); actions > 0; actions--) {
            clients.get(random.nextInt(clients.size())).act();
            if (random.nextInt(30) == 0) {
                node.setStalled(stalled, false);
                stalled = random.nextInt(-2, shardCount);
                node.setStalled(stalled, true);
            } else if (stalled < 0 && shardCount < MAX_SHARDS && random.nextInt(100) == 0) {
                node.growTo(++shardCount);
                coverage.countIf(true, "shard added");
            }
            if (random.nextInt(15) == 0) {
                List<String> queues = List.of(KEEPING, DEAD, REJECTING).get(random.nextInt(3));
                node.beginMove(queues.get(random.nextInt(queues.size())));
            }
            node.setClock(node.nowMillis() + random.nextInt(4));
            for (int steps = random.nextInt(maxSteps); steps > 0 && node.step(); steps--) {}
        }
        node.setStalled(stalled, false);
    }

    private Sent newMessage() {
        List<String> named = random.nextInt(3) == 0 ? REJECTING : KEEPING;
        Sent next = new Sent(sent.size(), random.nextInt(3) == 0 ? "" : named.get(random.nextInt(named.size())));
        sent.add(next);
        return next;
    }

    private void check() {
        TestClient client = node.connect();
        Map<String, List<Sent>> found = new HashMap<>();
        for (String queue : Stream.concat(KEEPING.stream(), DEAD.stream()).toList()) {
            found.put(
                    queue,
                    client.drain(queue).stream()
                            .map(body -> sent.get(Integer.parseInt(body.substring("message ".length()))))
                            .toList());
            Invariant.A_FORWARDED_MESSAGE_ARRIVES_ONCE.check(
                    Set.copyOf(found.get(queue)).size() == found.get(queue).size(),
                    "twice in " + queue,
                    found.get(queue));
        }
        KEEPING.forEach(queue -> checkOrder(found.get(queue)));
        for (Sent message : sent) {
            List<Boolean> arrivals = arrivalsOf(message, found).toList();
            Invariant.NOTHING_CONFIRMED_IS_LOST.check(
                    !message.isConfirmed || !arrivals.contains(false), "missing", message);
            Invariant.A_FORWARDED_MESSAGE_ARRIVES_ONCE.check(
                    !REJECTING.contains(message.routingKey)
                            || Set.copyOf(arrivals).size() == 1,
                    "in one dead queue only",
                    message);
            Invariant.A_TRANSACTION_IS_ALL_OR_NOTHING.check(
                    message.transaction.stream()
                                    .flatMap(other -> arrivalsOf(other, found))
                                    .distinct()
                                    .count()
                            <= 1,
                    "published in part",
                    message.transaction);
            coverage.countIf(
                    !message.transaction.isEmpty() && !message.isConfirmed,
                    arrivals.get(0) ? "commit in doubt took effect" : "commit in doubt did not");
        }
    }

    private static Stream<Boolean> arrivalsOf(Sent message, Map<String, List<Sent>> found) {
        List<String> queues = message.routingKey.isEmpty()
                ? KEEPING
                : REJECTING.contains(message.routingKey) ? DEAD : List.of(message.routingKey);
        return queues.stream().map(queue -> found.get(queue).contains(message));
    }

    private static void checkOrder(List<Sent> queued) {
        Map<Object, Sent> latest = new HashMap<>();
        for (Sent message : queued) {
            Sent before = message.sequence == null ? null : latest.put(message.sequence, message);
            Invariant.ORDER_HOLDS.check(
                    before == null || before.number < message.number, before + " came before", message);
        }
    }

    /** A message that a client has tried to publish. An empty routing key stands for the fan-out. */
    static final class Sent {
        final int number;
        final String routingKey;

        /** The messages with the same value keep their order. Null for a delayed message. */
        Object sequence;

        List<Sent> transaction = List.of();
        boolean isConfirmed;

        Sent(int number, String routingKey) {
            this.number = number;
            this.routingKey = routingKey;
        }

        static void confirm(List<Sent> messages) {
            messages.forEach(message -> message.isConfirmed = true);
        }

        String exchange() {
            return routingKey.isEmpty() ? "amq.fanout" : "";
        }

        @Override
        public String toString() {
            return number + " to '" + routingKey + "'";
        }
    }
}
