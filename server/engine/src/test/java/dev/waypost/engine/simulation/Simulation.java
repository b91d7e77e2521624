package dev.waypost.engine.simulation;

import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.harness.LeaderLostException;
import dev.waypost.engine.harness.SimulatedDeployment;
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
    private static final int RESTARTS = 12;
    private static final int MAX_ACTIONS_PER_START = 800;
    private static final int CLIENTS = 3;

    private final long seed;
    private final RandomGenerator random;
    private final SimulationCoverage coverage;
    private final boolean keepsAllHistory;
    private final SimulatedDeployment broker;
    private final BrokerModel model;
    private final SimulationWorkload workload;
    private final List<SimulatedClient> clients = new ArrayList<>();
    private final List<SimulatedClient> activeClients = new ArrayList<>();
    private int life;
    private boolean recovering;
    /** An outage at a random moment would seldom meet a commit. */
    private boolean failsDuringCommit;

    public Simulation(long seed, SimulationCoverage coverage, SimulatedDeployment.Factory factory) {
        this.seed = seed;
        this.random = new SplittableRandom(seed);
        this.coverage = coverage;
        this.keepsAllHistory = oneIn(3);
        this.broker = factory.create(tinySettings(), random.nextLong());
        this.model = new BrokerModel(coverage);
        this.workload = new SimulationWorkload(random);
        broker.observe((access, file) -> coverage.countAccess(access, file, recovering));
    }

    public void run() {
        Invariant.checkRun(seed, this::runToEnd, () -> "after " + life + " restarts");
    }

    private void runToEnd() {
        recover();
        perform(firstRequests());
        for (life = 0; life < RESTARTS; life++) {
            runUntilStopped();
            restart();
        }
        drain();
        broker.checkInternalInvariants();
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
        Stream.of(SimulationQueue.values())
                .forEach(queue -> requests.add(new Request.DeclareQueue(queue.declaration())));
        requests.add(new Request.Bind(SimulationQueue.DEAD_LETTER_BINDING));
        return requests;
    }

    private void runUntilStopped() {
        try {
            actAtRandom(random.nextInt(oneIn(3) ? MAX_ACTIONS_PER_START : MAX_ACTIONS_PER_START / 8));
            if (oneIn(3)) {
                failsDuringCommit = true;
                actAtRandom(MAX_ACTIONS_PER_START);
            } else if (oneIn(4)) {
                broker.failAfter(random.nextInt(100));
                broker.stop();
                coverage.countIf(true, "clean stop");
            } else {
                broker.failAfter(random.nextInt(30));
                actAtRandom(MAX_ACTIONS_PER_START);
            }
        } catch (Outage | LeaderLostException gone) {
            coverage.countIf(true, "outage");
        }
        failsDuringCommit = false;
        model.catchUp(clients);
    }

    private void actAtRandom(int actions) {
        int maxSteps = 2 + random.nextInt(20);
        for (int i = 0; i < actions; i++) {
            activeClients.removeIf(client -> !client.isConnected());
            while (activeClients.size() < CLIENTS) {
                activeClients.add(connect());
            }
            workload.act(activeClients.get(random.nextInt(CLIENTS)));
            varyClockAndDiskSpace();
            for (int steps = random.nextInt(maxSteps); steps > 0 && broker.step(); steps--) {
                model.catchUp(clients);
                if (failsDuringCommit && model.awaitsCommit()) {
                    failsDuringCommit = false;
                    broker.failAfter(random.nextInt(5));
                }
            }
        }
    }

    private void varyClockAndDiskSpace() {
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
        InDoubtRequests inDoubt = new InDoubtRequests(model, clients);
        coverage.countIf(inDoubt.commitCount() > 0, "commit in doubt");
        clients.clear();
        activeClients.clear();
        recover();
        SimulatedDisk disk = broker.disk();
        coverage.countContinuedBatches(disk.copy());
        // Clock and expiry times are even. In its very millisecond a message may be delivered or may expire.
        long checkedAtMillis = broker.nowMillis() + 1;
        RecoveredQueues recovered = RecoveredQueues.of(disk.copy(), checkedAtMillis);
        inDoubt.resolve(recovered);
        if (keepsAllHistory && disk.list().contains("checkpoint")) {
            recovered.checkSameAsFullReplay(disk.copy(), checkedAtMillis);
            coverage.countIf(true, "full replay");
        }
        perform(inDoubt.cleanUp());
    }

    /** Kills the process or cuts the power, and again during recovery until one gets through. */
    private void recover() {
        recovering = true;
        while (recovering) {
            broker.takeDown(!oneIn(3));
            broker.failAfter(oneIn(2) ? random.nextInt(12) : SimulatedDeployment.NEVER);
            try {
                broker.start();
                recovering = false;
            } catch (Outage | LeaderLostException gone) {
                coverage.countIf(true, "outage during recovery");
            }
        }
        broker.failAfter(SimulatedDeployment.NEVER);
    }

    /** Every confirmed message that is left has to come out of the running broker, without a restart. */
    private void drain() {
        actAtRandom(random.nextInt(MAX_ACTIONS_PER_START));
        activeClients.stream().filter(SimulatedClient::isConnected).forEach(SimulatedClient::disconnect);
        runUntilIdle();
        perform(model.topology.queues.stream()
                .<Request>map(queue -> new Request.Consume(queue.name(), queue.name(), true, false, FieldTable.EMPTY))
                .toList());
        model.copies.checkRequiredAreAmong(Set.of());
    }

    /** Sends requests with no fault in their way, each on a channel of its own. */
    private void perform(List<Request> requests) {
        SimulatedClient client = connect();
        requests.forEach(request -> client.submit(client.openChannel(), request));
        do {
            runUntilIdle();
        } while (client.readSplitBody());
        client.disconnect();
        runUntilIdle();
    }

    private void runUntilIdle() {
        broker.runUntilIdle();
        model.catchUp(clients);
        Invariant.THE_BROKER_KEEPS_RUNNING.check(
                clients.stream().allMatch(SimulatedClient::hasLastAnswer), "at rest", "a request has no answer");
    }

    private SimulatedClient connect() {
        SimulatedClient client = new SimulatedClient(broker, model);
        clients.add(client);
        return client;
    }

    private boolean oneIn(int odds) {
        return random.nextInt(odds) == 0;
    }
}
