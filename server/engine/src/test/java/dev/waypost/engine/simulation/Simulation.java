package dev.waypost.engine.simulation;

import dev.waypost.engine.client.Request;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.harness.Deployment;
import dev.waypost.engine.harness.Failover;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.checkpoint.Retention;
import dev.waypost.store.simulated.Outage;
import dev.waypost.store.simulated.SimulatedDisk;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** One seeded run: the broker is started several times, and each time ended by a crash, a kill or a clean stop. */
public final class Simulation {
    private static final int LIVES = 12;
    private static final int MAX_ACTIONS_PER_LIFE = 800;
    private static final int CLIENTS = 3;

    private final long seed;
    private final RandomGenerator random;
    private final Coverage coverage;
    private final boolean keepsAllHistory;
    private final Deployment broker;
    private final Model model;
    private final Workload workload;
    private final List<Client> clients = new ArrayList<>();
    private final List<Client> acting = new ArrayList<>();
    private boolean recovering;
    /** An outage at a random moment would seldom meet a commit. */
    private boolean failsDuringCommit;

    public Simulation(long seed, Coverage coverage, Deployment.Factory factory) {
        this.seed = seed;
        this.random = new SplittableRandom(seed);
        this.coverage = coverage;
        this.keepsAllHistory = oneIn(3);
        this.broker = factory.create(tinySettings(), random.nextLong());
        this.model = new Model(coverage);
        this.workload = new Workload(random);
        broker.observe((access, file) -> coverage.countAccess(access, file, recovering));
    }

    /** Throws an {@link AssertionError} whose cause is the {@link Invariant.Violation}. */
    public void run() {
        try {
            recover();
            perform(firstRequests());
            for (int life = 0; life < LIVES; life++) {
                live();
                restart();
            }
            drain();
            broker.audit();
        } catch (Invariant.Violation violation) {
            throw failure(violation);
        } catch (RuntimeException | AssertionError thrown) {
            throw failure(new Invariant.Violation(Invariant.THE_BROKER_KEEPS_RUNNING, thrown.toString(), thrown));
        }
    }

    private AssertionError failure(Invariant.Violation violation) {
        return new AssertionError("""
                seed %d broke "%s": %s
                Rerun this test with -Dsimulation.seed=%d -Dsimulation.runs=1""".formatted(seed, violation.invariant, violation.getMessage(), seed), violation);
    }

    private StoreSettings tinySettings() {
        Retention retention = keepsAllHistory
                ? new Retention(Long.MAX_VALUE, Long.MAX_VALUE)
                : new Retention(random.nextInt(1 << random.nextInt(18)), random.nextInt(60_000));
        return new StoreSettings(
                retention,
                1024 << random.nextInt(6),
                2048 << random.nextInt(7),
                256 << random.nextInt(5),
                512 << random.nextInt(6),
                2 << random.nextInt(10),
                1,
                random.nextInt(3) * 5L);
    }

    private static List<Request> firstRequests() {
        List<Request> requests = new ArrayList<>();
        Stream.of(QueueKind.values()).forEach(queue -> requests.add(new Request.DeclareQueue(queue.declaration())));
        requests.add(new Request.Bind(QueueKind.DEAD_LETTER_BINDING));
        return requests;
    }

    private void live() {
        try {
            actAtRandom(random.nextInt(oneIn(3) ? MAX_ACTIONS_PER_LIFE : MAX_ACTIONS_PER_LIFE / 8));
            if (oneIn(3)) {
                failsDuringCommit = true;
                actAtRandom(MAX_ACTIONS_PER_LIFE);
            } else if (oneIn(4)) {
                broker.failAfter(random.nextInt(100));
                broker.stop();
                coverage.countIf(true, "clean stop");
            } else {
                broker.failAfter(random.nextInt(30));
                actAtRandom(MAX_ACTIONS_PER_LIFE);
            }
        } catch (Outage | Failover gone) {
            coverage.countIf(true, "outage");
        }
        failsDuringCommit = false;
        model.catchUp(clients);
    }

    private void actAtRandom(int actions) {
        int maxSteps = 2 + random.nextInt(20);
        for (int i = 0; i < actions; i++) {
            acting.removeIf(client -> !client.isConnected());
            while (acting.size() < CLIENTS) {
                acting.add(connect());
            }
            workload.act(acting.get(random.nextInt(CLIENTS)));
            disturb();
            for (int steps = random.nextInt(maxSteps); steps > 0 && broker.step(); steps--) {
                model.catchUp(clients);
                if (failsDuringCommit && model.awaitsCommit()) {
                    failsDuringCommit = false;
                    broker.failAfter(random.nextInt(5));
                }
            }
        }
    }

    private void disturb() {
        if (oneIn(10)) {
            long jumpMillis = oneIn(30) ? random.nextLong(-20_000, 40_000) : random.nextLong(400);
            broker.setClock(
                    broker.nowMillis() + (oneIn(300) ? Duration.ofDays(2).toMillis() : jumpMillis / 2 * 2));
        }
        if (!keepsAllHistory && oneIn(200)) {
            broker.setDiskShortfall(oneIn(2) ? 0 : random.nextInt(100_000));
        }
    }

    private void restart() {
        Doubts doubts = new Doubts(model, clients);
        coverage.countIf(doubts.commitCount() > 0, "commit in doubt");
        clients.clear();
        acting.clear();
        recover();
        SimulatedDisk disk = broker.disk();
        coverage.countContinuedBatches(disk.copy());
        // Clock and expiry times are even. In its very millisecond a message may be delivered or may expire.
        long surveyMillis = broker.nowMillis() + 1;
        Survey survey = Survey.of(disk.copy(), surveyMillis);
        doubts.resolve(survey);
        if (keepsAllHistory && disk.list().contains("checkpoint")) {
            survey.checkSameAsFullReplay(disk.copy(), surveyMillis);
            coverage.countIf(true, "full replay");
        }
        perform(doubts.cleanUp());
    }

    /** Kills the process or cuts the power, and again during recovery until one gets through. */
    private void recover() {
        recovering = true;
        while (recovering) {
            broker.takeDown(!oneIn(3));
            broker.failAfter(oneIn(2) ? random.nextInt(12) : Deployment.NEVER);
            try {
                broker.start();
                recovering = false;
            } catch (Outage | Failover gone) {
                coverage.countIf(true, "outage during recovery");
            }
        }
        broker.failAfter(Deployment.NEVER);
    }

    /** Every confirmed message that is left has to come out of the running broker, without a restart. */
    private void drain() {
        actAtRandom(random.nextInt(MAX_ACTIONS_PER_LIFE));
        acting.stream().filter(Client::isConnected).forEach(Client::disconnect);
        settle();
        perform(model.routes.queues.stream()
                .<Request>map(queue -> new Request.Consume(queue.name(), queue.name(), true, false, FieldTable.EMPTY))
                .toList());
        model.copies.checkOwedAreAmong(Set.of());
    }

    /** Sends requests with no fault in their way, each on a channel of its own. */
    private void perform(List<Request> requests) {
        Client client = connect();
        requests.forEach(request -> client.submit(client.openChannel(), request));
        do {
            settle();
        } while (client.readSplitBody());
        client.disconnect();
        settle();
    }

    private void settle() {
        broker.settle();
        model.catchUp(clients);
        Invariant.THE_BROKER_KEEPS_RUNNING.check(
                clients.stream().allMatch(Client::hasLastAnswer), "at rest", "a request has no answer");
    }

    private Client connect() {
        Client client = new Client(broker, model);
        clients.add(client);
        return client;
    }

    private boolean oneIn(int odds) {
        return random.nextInt(odds) == 0;
    }
}
