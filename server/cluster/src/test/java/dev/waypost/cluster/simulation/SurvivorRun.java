package dev.waypost.cluster.simulation;

import static dev.waypost.engine.simulation.Invariant.EVERY_QUEUE_DRAINS;

import dev.waypost.cluster.connection.ConnectionLayer;
import dev.waypost.cluster.connection.LayerServer;
import dev.waypost.cluster.simulation.SimulatedLayer.Condition;
import dev.waypost.engine.harness.SimulatedDeployment;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.engine.simulation.Invariant;
import dev.waypost.engine.simulation.SimulationCoverage;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.checkpoint.Retention;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/**
 * One seeded run of clients that work at the same time on all nodes, and never reconnect. Leaders change, links fail
 * and nodes are lost at any moment. Between episodes the cluster comes to rest, and what each client should have is
 * checked.
 */
final class SurvivorRun {
    private static final int EPISODES = 10;
    private static final int MAX_ACTIONS = 200;
    private static final int OVERLOADED_READINGS = 3000;
    /** A node that hears nothing still sends renewals, until it gives up its link. */
    private static final long HEARD_UNTIL_MILLIS = 2200;
    /** No process starts faster. */
    private static final long MIN_LOST_MILLIS = 1500;

    private final long seed;
    private final LayeredCluster cluster;
    private final ClusterRunContext context;
    private final SurvivorWorkload workload;
    private final int actionsPerLeaderFault;
    private int episode;

    SurvivorRun(long seed, SimulationCoverage coverage) {
        RandomGenerator random = new SplittableRandom(seed);
        this.seed = seed;
        this.cluster = new LayeredCluster(tinySettings(random), random.nextLong(), coverage);
        this.context = cluster.context;
        this.workload = new SurvivorWorkload(cluster);
        this.actionsPerLeaderFault = 25 << random.nextInt(3);
        cluster.stopRandomFaults();
        cluster.observe((access, file) -> coverage.countAccess(access, file, false));
    }

    void run() {
        Invariant.checkRun(seed, this::runToEnd, () -> "in episode " + episode);
    }

    private void runToEnd() {
        cluster.start();
        TestClient declarer = cluster.connect();
        workload.declareWith(declarer);
        declarer.disconnect();
        for (episode = 0; episode < EPISODES; episode++) {
            runEpisode();
        }
        drain();
        cluster.checkInternalInvariants();
    }

    private static StoreSettings tinySettings(RandomGenerator random) {
        return new StoreSettings(
                new Retention(0, 0),
                4096 << random.nextInt(5),
                16_384 << random.nextInt(4),
                256 << random.nextInt(5),
                512 << random.nextInt(6),
                16 << random.nextInt(7),
                1,
                random.nextInt(2) * 5L);
    }

    private void runEpisode() {
        cluster.setLosesProcesses(true);
        cluster.nanoClock().overloadFor(context.oneIn(4) ? OVERLOADED_READINGS : 0);
        switch (context.random.nextInt(8)) {
            case 0 -> interruptJob();
            case 1, 2, 3 -> loseNode();
            case 4 -> actOneAtATime();
            default -> act(context.random.nextInt(MAX_ACTIONS));
        }
        check();
    }

    private void act(int actions) {
        int maxSteps = 2 << context.random.nextInt(6);
        for (int i = 0; i < actions; i++) {
            workload.act();
            if (context.oneIn(actionsPerLeaderFault)) {
                cluster.failAfter(context.random.nextInt(10));
            } else if (context.oneIn(15)) {
                cluster.faults.injectElsewhere();
            } else if (context.oneIn(10)) {
                passTime();
            }
            cluster.move(context.random.nextInt(maxSteps));
        }
    }

    /** Among busy clients, a request that has missed its wake-up would be saved by the next round. */
    private void actOneAtATime() {
        for (int i = 0; i < MAX_ACTIONS / 4; i++) {
            workload.act();
            if (context.oneIn(8)) {
                cluster.failAfter(context.random.nextInt(6));
            }
            cluster.runUntilIdle();
            workload.checkRequestsAreAnswered();
        }
    }

    /** A fault at a random moment would seldom come between two rounds of a job. */
    private void interruptJob() {
        cluster.setLosesProcesses(false);
        List<Runnable> waysToGiveUp = workload.holdBurst();
        cluster.runUntilIdle();
        cluster.nanoClock().overloadFor(OVERLOADED_READINGS);
        cluster.setLosesProcesses(true);
        context.pick(waysToGiveUp).run();
        workload.readAll();
        cluster.deposeAfterFacts(context.random.nextInt(8000, 20_000));
    }

    private void loseNode() {
        Condition condition = context.pick(List.of(Condition.values()).subList(1, Condition.values().length));
        act(context.random.nextInt(MAX_ACTIONS / 4));
        cluster.runUntilCalm();
        long lostAtMillis = cluster.clock.millis();
        cluster.faults.lose(context.pick(cluster.layers), condition, context.oneIn(2));
        long backAtMillis = lostAtMillis + context.random.nextLong(MIN_LOST_MILLIS, 8000);
        while (cluster.clock.millis() < backAtMillis) {
            act(context.random.nextInt(3));
            passTime();
        }
        if (context.oneIn(2)) {
            rest();
            long heardAtMillis = Math.max(lostAtMillis + HEARD_UNTIL_MILLIS, cluster.takenOverAtMillis());
            while (cluster.clock.millis() <= heardAtMillis + LayerServer.LOST_AFTER_MILLIS) {
                passTime();
            }
            check();
            context.count("checked without a lost node");
        }
        cluster.faults.bringBack();
        cluster.passTime();
    }

    private void passTime() {
        cluster.passTime();
        cluster.setClock(cluster.nowMillis() + ConnectionLayer.TICK_MILLIS);
    }

    private void rest() {
        cluster.runUntilIdle();
        cluster.failAfter(SimulatedDeployment.NEVER);
        cluster.setLosesProcesses(false);
        do {
            workload.readAll();
            cluster.runUntilIdle();
            workload.checkRequestsAreAnswered();
        } while (workload.hasUnread());
        // An ack lingers for a moment.
        cluster.setClock(cluster.nowMillis() + 10);
        cluster.runUntilIdle();
    }

    private void check() {
        rest();
        workload.checkClients();
        TestClient inspector = cluster.connect();
        workload.checkInboxes(inspector);
        inspector.disconnect();
    }

    private void drain() {
        workload.disconnectAll();
        Runnable ackAll = workload.consumeAll();
        check();
        workload.checkAllIsDelivered();
        ackAll.run();
        workload.disconnectAll();
        check();
        TestClient inspector = cluster.connect();
        for (String queue : workload.sharedQueues()) {
            EVERY_QUEUE_DRAINS.check(inspector.queuedCount(queue) == 0, "messages are left in", queue);
        }
    }
}
