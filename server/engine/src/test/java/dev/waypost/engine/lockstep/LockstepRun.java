package dev.waypost.engine.lockstep;

import static dev.waypost.engine.simulation.Invariant.EVERY_QUEUE_DRAINS;

import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperties;
import dev.waypost.engine.harness.LeaderLostException;
import dev.waypost.engine.harness.SimulatedDeployment;
import dev.waypost.engine.harness.SimulatedShards;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.engine.simulation.Invariant;
import dev.waypost.engine.simulation.SimulationCoverage;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.checkpoint.Retention;
import dev.waypost.store.simulated.Outage;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/**
 * One seeded run. The broker goes idle after each step, unless it fails first. A step that may meet an outage also
 * publishes to a marker queue in the same atomic unit, so that queue's length tells whether the step took effect.
 */
public final class LockstepRun {
    private static final int STEPS = 600;
    private static final int CLIENTS = 5;
    private static final int MAX_DRAIN_ROUNDS = 2000;
    private static final String MARKER_QUEUE = "witness";

    private final long seed;
    private final RandomGenerator random;
    private final SimulationCoverage coverage;
    private final SimulatedDeployment broker;
    private final ExpectedState expected;
    private final RateLimitChecker rate;
    private final DeliveryChecker checker;
    private final MessageGenerator generator;
    private final LockstepWorkload workload;
    private final AutoDeleteScenario autoDelete;
    private final List<LockstepClient> clients = new ArrayList<>();
    private TestClient inspector;
    private long markerCount;
    private boolean recovering;
    private boolean draining;
    private int stepNumber;

    public LockstepRun(long seed, SimulationCoverage coverage, SimulatedDeployment.Factory factory) {
        this.seed = seed;
        this.random = new SplittableRandom(seed);
        this.coverage = coverage;
        this.broker = factory.create(tinySettings(), random.nextLong());
        this.expected = new ExpectedState(coverage);
        this.rate = new RateLimitChecker(
                RateLimitChecker.ALGORITHMS.get(Math.floorMod(seed, RateLimitChecker.ALGORITHMS.size())));
        this.checker = new DeliveryChecker(expected, rate, coverage);
        this.generator = new MessageGenerator(random, broker.hasShards());
        this.workload = new LockstepWorkload(random, expected, generator, clients, coverage);
        this.autoDelete = new AutoDeleteScenario(random, broker, coverage);
        broker.observe((access, file) -> coverage.countAccess(access, file, recovering));
    }

    public void run() {
        Invariant.checkRun(seed, this::runToEnd, () -> "at step " + stepNumber);
    }

    private void runToEnd() {
        recover();
        declare();
        for (stepNumber = 0; stepNumber < STEPS; stepNumber++) {
            act();
        }
        drain();
        broker.checkInternalInvariants();
    }

    private StoreSettings tinySettings() {
        return new StoreSettings(
                new Retention(0, 0),
                2048 << random.nextInt(5),
                8192 << random.nextInt(4),
                256 << random.nextInt(5),
                512 << random.nextInt(6),
                2 << random.nextInt(10),
                1,
                0);
    }

    private void declare() {
        inspector.declare(MARKER_QUEUE);
        AutoDeleteScenario.declareWith(inspector);
        inspector.declare(ExpectedTransactions.CHECK_QUEUE);
        inspector.declare(ExpectedTransactions.UNDECIDED_QUEUE);
        LockstepQueue.ALL.forEach(
                kind -> inspector.call(new Request.DeclareQueue(kind.declaration(rate)), Event.QueueStatus.class));
        LockstepQueue.PUBLIC.forEach(kind -> inspector.call(new Request.Bind(kind.binding()), Event.Done.class));
    }

    private void act() {
        while (clients.size() < CLIENTS) {
            connect(LockstepQueue.ALL.get(random.nextInt(LockstepQueue.ALL.size())), 1 + random.nextInt(6));
        }
        if (oneIn(100)) {
            restartAtRest();
        } else if (oneIn(50) && !expected.transactions.decidedIds().isEmpty()) {
            List<String> decided = expected.transactions.decidedIds();
            expected.transactions.contradict(decided.get(random.nextInt(decided.size())), broker.connect());
        } else if (broker instanceof SimulatedShards shards && oneIn(12)) {
            move(shards);
        } else if (oneIn(6)) {
            advance(someTime());
        } else if (oneIn(25)) {
            autoDelete.visit();
        } else if (oneIn(12)) {
            perform(autoDelete.next(clients.get(0)));
        } else {
            perform(workload.next());
        }
    }

    /** A move may only start a rate limit anew. Half of them go on under the next action. */
    private void move(SimulatedShards shards) {
        LockstepQueue kind = LockstepQueue.ALL.get(random.nextInt(LockstepQueue.ALL.size()));
        String queue = kind.queueName();
        int before = shards.shardOf(queue);
        shards.beginMove(queue);
        rate.takenOver(broker.nowMillis());
        if (oneIn(2)) {
            LockstepAction action = workload.next();
            // The target would wait for a consumer that ends on its way, and the clock stands still here.
            int steps = action.endsConsumer() ? Integer.MAX_VALUE : random.nextInt(300);
            while (steps > 0 && shards.step()) {
                steps--;
            }
            perform(action);
        } else {
            shards.runUntilIdle();
            check();
        }
        coverage.countIf(shards.shardOf(queue) != before, "queue moved");
    }

    private long someTime() {
        return 10 * (oneIn(12) ? random.nextLong(-600, oneIn(4) ? 20_000 : 600) : random.nextLong(40));
    }

    private LockstepClient connect(LockstepQueue kind, int prefetch) {
        LockstepClient client = new LockstepClient(kind, prefetch);
        clients.add(client);
        broker.submit(client.submission(client.opening()));
        broker.runUntilIdle();
        return client;
    }

    private void perform(LockstepAction action) {
        List<Command> commands = new ArrayList<>(action.commands());
        boolean risky = !draining && !broker.keepsClients() && action.isVerifiableAfterOutage() && oneIn(25);
        if (risky) {
            Message marker = Message.of("", MARKER_QUEUE, MessageProperties.NONE, new byte[0]);
            commands.add(0, LockstepClient.on(LockstepClient.MAIN, new Request.Publish(marker, false)));
            markerCount++;
        }
        // The marker shows the step's fate only if one round handles both.
        broker.nanoClock().setBusy(!risky);
        broker.submit(action.client().submission(commands));
        boolean settled = runsWithoutOutage(risky || (broker.keepsClients() && oneIn(12)));
        broker.nanoClock().setBusy(true);
        if (settled) {
            action.effect().run();
            checker.checkEvents(action.client());
        } else {
            recover();
            boolean tookEffect = inspector.queuedCount(MARKER_QUEUE) == markerCount;
            coverage.countIf(true, tookEffect ? "outage after a step" : "outage before a step");
            if (tookEffect) {
                action.effect().run();
            } else {
                markerCount--;
            }
            dropClients();
        }
        check();
    }

    private void advance(long millis) {
        setClock(broker.nowMillis() + millis);
        // No marker would show whether a timeout was counted before an outage.
        boolean risky = !draining
                && oneIn(10)
                && clients.stream()
                        .allMatch(client -> ExpectedTimeouts.overdue(client, broker.nowMillis())
                                .isEmpty());
        if (millis < 0) {
            // Only a round notices that the clock has gone back.
            broker.submit(
                    clients.get(0).submission(List.of(LockstepClient.on(LockstepClient.MAIN, new Request.Ping()))));
        }
        if (!runsWithoutOutage(risky)) {
            coverage.countIf(true, "outage as time passes");
            recover();
            dropClients();
        }
        clients.forEach(client -> ExpectedTimeouts.apply(client, expected));
        expected.catchUp();
        autoDelete.catchUp();
        check();
    }

    private void restartAtRest() {
        if (oneIn(3)) {
            broker.stop();
            coverage.countIf(true, "clean stop");
        }
        setClock(broker.nowMillis() + someTime());
        recover();
        dropClients();
        expected.catchUp();
        autoDelete.catchUp();
        check();
    }

    private void setClock(long millis) {
        if (millis < broker.nowMillis()) {
            rate.reset();
            generator.retireIds();
            coverage.countIf(true, "clock set back");
        }
        broker.setClock(millis);
        expected.setClock(millis);
    }

    /** Returns false after an outage. */
    private boolean runsWithoutOutage(boolean risky) {
        int takeoverCount = broker.takeoverCount();
        broker.failAfter(risky ? random.nextInt(oneIn(2) ? 3 : 20) : SimulatedDeployment.NEVER);
        try {
            broker.runUntilIdle();
            broker.failAfter(SimulatedDeployment.NEVER);
            if (broker.takeoverCount() != takeoverCount) {
                restartWhatALeaderTimes();
            }
            return true;
        } catch (Outage | LeaderLostException gone) {
            return false;
        }
    }

    /** This is all that clients may notice of a change of leader. */
    private void restartWhatALeaderTimes() {
        clients.forEach(client -> ExpectedTimeouts.restart(client, broker.nowMillis()));
        rate.takenOver(broker.nowMillis());
        autoDelete.engineChanged();
    }

    /** Kills the process or cuts the power, and again until the broker has caught up with what is overdue. */
    private void recover() {
        recovering = true;
        do {
            broker.takeDown(!oneIn(3));
            broker.failAfter(SimulatedDeployment.NEVER);
            broker.start();
        } while (!runsWithoutOutage(oneIn(3)));
        recovering = false;
        inspector = broker.connect();
    }

    private void dropClients() {
        clients.clear();
        autoDelete.restarted();
        rate.reset();
        expected.messages().stream().filter(item -> item.unacked).forEach(item -> expected.release(item, 0));
    }

    /** Clients are checked first, since an inspection wakes the engine and could hide a stall. */
    private void check() {
        clients.forEach(checker::checkEvents);
        clients.forEach(checker::checkServed);
        LockstepQueue.ALL.forEach(this::checkLength);
        expected.transactions.inspect(inspector);
        autoDelete.inspect(inspector);
    }

    private void checkLength(LockstepQueue kind) {
        ExpectedQueue queue = expected.queue(kind);
        long queuedCount = inspector.queuedCount(kind.queueName());
        if (queuedCount > queue.queuedCount()) {
            // The run has failed. Finding the stray message tells which invariant it broke.
            while (inspector.call(new Request.Get(kind.queueName(), true)) instanceof Event.Got got) {
                queue.require(ExpectedMessage.Name.of(got.message(), kind));
            }
        }
        queue.checkCount(queuedCount);
    }

    private void drain() {
        draining = true;
        LockstepClient decider = connect(LockstepQueue.DEAD, 1);
        expected.transactions.openIds().forEach(id -> perform(workload.decide(decider, id)));
        List.copyOf(clients).forEach(client -> perform(workload.disconnect(client, false)));
        LockstepQueue.ALL.forEach(kind -> perform(workload.consume(connect(kind, 5))));
        for (int round = 0;
                round < MAX_DRAIN_ROUNDS
                        && !(expected.messages().isEmpty() && expected.delayed().isEmpty());
                round++) {
            Optional<LockstepClient> busy =
                    clients.stream().filter(client -> !client.unacked.isEmpty()).findFirst();
            if (busy.isPresent()) {
                perform(workload.ack(busy.get(), busy.get().unacked.get(0)));
            } else {
                advance(10L << random.nextInt(7, 32));
            }
        }
        EVERY_QUEUE_DRAINS.check(expected.messages().isEmpty(), "left", expected.messages());
        // A cancelled message may be due later than all the others.
        advance(10L << 32);
    }

    private boolean oneIn(int odds) {
        return random.nextInt(odds) == 0;
    }
}
