package dev.waypost.engine.lockstep;

import static dev.waypost.engine.simulation.Invariant.EVERY_QUEUE_DRAINS;
import static dev.waypost.engine.simulation.Invariant.THE_BROKER_KEEPS_RUNNING;

import dev.waypost.engine.client.Command;
import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.harness.Deployment;
import dev.waypost.engine.harness.Failover;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Properties;
import dev.waypost.engine.simulation.Coverage;
import dev.waypost.engine.simulation.Invariant;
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
public final class Lockstep {
    private static final int STEPS = 600;
    private static final int WORKERS = 5;
    private static final int MAX_DRAIN_ROUNDS = 2000;
    private static final String WITNESS = "witness";

    private final long seed;
    private final RandomGenerator random;
    private final Coverage coverage;
    private final Deployment broker;
    private final Expectations expected;
    private final RateCheck rate;
    private final Referee referee;
    private final Parcels parcels;
    private final Traffic traffic;
    private final Fleeting fleeting;
    private final List<Worker> workers = new ArrayList<>();
    private TestClient inspector;
    private long witnessed;
    private boolean recovering;
    private boolean draining;
    private int stepNumber;

    public Lockstep(long seed, Coverage coverage, Deployment.Factory factory) {
        this.seed = seed;
        this.random = new SplittableRandom(seed);
        this.coverage = coverage;
        this.broker = factory.create(tinySettings(), random.nextLong());
        this.expected = new Expectations(coverage);
        this.rate = new RateCheck(RateCheck.ALGORITHMS.get(Math.floorMod(seed, RateCheck.ALGORITHMS.size())));
        this.referee = new Referee(expected, rate, coverage);
        this.parcels = new Parcels(random);
        this.traffic = new Traffic(random, expected, parcels, workers, coverage);
        this.fleeting = new Fleeting(random, broker, coverage);
        broker.observe((access, file) -> coverage.countAccess(access, file, recovering));
    }

    public void run() {
        try {
            recover();
            declare();
            for (stepNumber = 0; stepNumber < STEPS; stepNumber++) {
                act();
            }
            drain();
            broker.audit();
        } catch (Invariant.Violation violation) {
            throw failure(violation);
        } catch (RuntimeException | AssertionError thrown) {
            throw failure(new Invariant.Violation(THE_BROKER_KEEPS_RUNNING, thrown.toString(), thrown));
        }
    }

    private AssertionError failure(Invariant.Violation violation) {
        return new AssertionError(
                """
                seed %d broke "%s" at step %d: %s
                Rerun this test with -Dsimulation.seed=%d -Dsimulation.runs=1""".formatted(seed, violation.invariant, stepNumber, violation.getMessage(), seed), violation);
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
        inspector.declare(WITNESS);
        Fleeting.declareWith(inspector);
        inspector.declare(ExpectedTransactions.CHECK_QUEUE);
        inspector.declare(ExpectedTransactions.UNDECIDED_QUEUE);
        Kind.ALL.forEach(
                kind -> inspector.call(new Request.DeclareQueue(kind.declaration(rate)), Event.QueueStatus.class));
        Kind.PUBLIC.forEach(kind -> inspector.call(new Request.Bind(kind.binding()), Event.Done.class));
    }

    private void act() {
        while (workers.size() < WORKERS) {
            connect(Kind.ALL.get(random.nextInt(Kind.ALL.size())), 1 + random.nextInt(6));
        }
        if (oneIn(100)) {
            restartAtRest();
        } else if (oneIn(50) && !expected.transactions.decidedIds().isEmpty()) {
            List<String> decided = expected.transactions.decidedIds();
            expected.transactions.contradict(decided.get(random.nextInt(decided.size())), broker.connect());
        } else if (oneIn(6)) {
            advance(someTime());
        } else if (oneIn(25)) {
            fleeting.visit();
        } else if (oneIn(12)) {
            perform(fleeting.next(workers.get(0)));
        } else {
            perform(traffic.next());
        }
    }

    private long someTime() {
        return 10 * (oneIn(12) ? random.nextLong(-600, oneIn(4) ? 20_000 : 600) : random.nextLong(40));
    }

    private Worker connect(Kind kind, int prefetch) {
        Worker worker = new Worker(kind, prefetch);
        workers.add(worker);
        broker.submit(worker.submission(worker.opening()));
        broker.settle();
        return worker;
    }

    private void perform(Step step) {
        List<Command> commands = new ArrayList<>(step.commands());
        boolean risky = !draining && step.canBeWitnessed() && oneIn(25);
        if (risky) {
            Message witness = Message.of("", WITNESS, Properties.NONE, new byte[0]);
            commands.add(0, Worker.on(Worker.MAIN, new Request.Publish(witness, false)));
            witnessed++;
        }
        // The marker shows the step's fate only if one round handles both.
        broker.turnClock().setBusy(!risky);
        broker.submit(step.worker().submission(commands));
        boolean settled = settles(risky);
        broker.turnClock().setBusy(true);
        if (settled) {
            step.effect().run();
            referee.hear(step.worker());
        } else {
            recover();
            boolean tookEffect = inspector.queuedCount(WITNESS) == witnessed;
            coverage.countIf(true, tookEffect ? "outage after a step" : "outage before a step");
            if (tookEffect) {
                step.effect().run();
            } else {
                witnessed--;
            }
            forgetWorkers();
        }
        check();
    }

    private void advance(long millis) {
        setClock(broker.nowMillis() + millis);
        // No marker would show whether a timeout was counted before an outage.
        boolean risky = !draining
                && oneIn(10)
                && workers.stream()
                        .allMatch(worker ->
                                Timeouts.overdue(worker, broker.nowMillis()).isEmpty());
        if (millis < 0) {
            // Only a round notices that the clock has gone back.
            broker.submit(workers.get(0).submission(List.of(Worker.on(Worker.MAIN, new Request.Ping()))));
        }
        if (!settles(risky)) {
            coverage.countIf(true, "outage as time passes");
            recover();
            forgetWorkers();
        }
        workers.forEach(worker -> Timeouts.apply(worker, expected));
        expected.catchUp();
        fleeting.catchUp();
        check();
    }

    private void restartAtRest() {
        if (oneIn(3)) {
            broker.stop();
            coverage.countIf(true, "clean stop");
        }
        setClock(broker.nowMillis() + someTime());
        recover();
        forgetWorkers();
        expected.catchUp();
        fleeting.catchUp();
        check();
    }

    private void setClock(long millis) {
        if (millis < broker.nowMillis()) {
            rate.startAfresh();
            parcels.retireIds();
            coverage.countIf(true, "clock set back");
        }
        broker.setClock(millis);
        expected.setClock(millis);
    }

    /** Returns false after an outage. */
    private boolean settles(boolean risky) {
        broker.failAfter(risky ? random.nextInt(oneIn(2) ? 3 : 20) : Deployment.NEVER);
        try {
            broker.settle();
            broker.failAfter(Deployment.NEVER);
            return true;
        } catch (Outage | Failover gone) {
            return false;
        }
    }

    /** Kills the process or cuts the power, and again until the broker has caught up with what is overdue. */
    private void recover() {
        recovering = true;
        do {
            broker.takeDown(!oneIn(3));
            broker.failAfter(Deployment.NEVER);
            broker.start();
        } while (!settles(oneIn(3)));
        recovering = false;
        inspector = broker.connect();
    }

    private void forgetWorkers() {
        workers.clear();
        fleeting.restarted();
        rate.startAfresh();
        expected.items().stream().filter(item -> item.out).forEach(item -> expected.release(item, 0));
    }

    /** Clients are checked first, since an inspection wakes the engine and could hide a stall. */
    private void check() {
        workers.forEach(referee::hear);
        workers.forEach(referee::checkServed);
        Kind.ALL.forEach(this::checkLength);
        expected.transactions.inspect(inspector);
        fleeting.inspect(inspector);
    }

    private void checkLength(Kind kind) {
        ExpectedQueue queue = expected.queue(kind);
        long queuedCount = inspector.queuedCount(kind.queueName());
        if (queuedCount > queue.queuedCount()) {
            // The run has failed. Finding the stray message tells which invariant it broke.
            while (inspector.call(new Request.Get(kind.queueName(), true)) instanceof Event.Got got) {
                queue.require(Item.Name.of(got.message(), kind));
            }
        }
        queue.checkCount(queuedCount);
    }

    private void drain() {
        draining = true;
        Worker decider = connect(Kind.DEAD, 1);
        expected.transactions.openIds().forEach(id -> perform(traffic.decide(decider, id)));
        List.copyOf(workers).forEach(worker -> perform(traffic.disconnect(worker, false)));
        Kind.ALL.forEach(kind -> perform(traffic.consume(connect(kind, 5))));
        for (int round = 0;
                round < MAX_DRAIN_ROUNDS
                        && !(expected.items().isEmpty() && expected.delayed().isEmpty());
                round++) {
            Optional<Worker> busy =
                    workers.stream().filter(worker -> !worker.held.isEmpty()).findFirst();
            if (busy.isPresent()) {
                perform(traffic.ack(busy.get(), busy.get().held.get(0)));
            } else {
                advance(10L << random.nextInt(7, 32));
            }
        }
        EVERY_QUEUE_DRAINS.check(expected.items().isEmpty(), "left", expected.items());
        // A cancelled message may be due later than all the others.
        advance(10L << 32);
    }

    private boolean oneIn(int odds) {
        return random.nextInt(odds) == 0;
    }
}
