package dev.waypost.cluster.simulation;

import static dev.waypost.engine.simulation.Invariant.ALL_JOURNALS_ARE_THE_SAME;
import static dev.waypost.engine.simulation.Invariant.THE_BROKER_KEEPS_RUNNING;

import dev.waypost.engine.api.client.Submission;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.harness.LeaderLostException;
import dev.waypost.engine.harness.SimulatedDeployment;
import dev.waypost.engine.harness.SimulatedNanoClock;
import dev.waypost.engine.simulation.SimulationCoverage;
import dev.waypost.store.Store;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.simulated.SimulatedDisk;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * Three nodes as their clients see them. Clients stay with their leader until it finds that it has been deposed, by
 * when another may have been leading for a while.
 */
final class SimulatedCluster implements SimulatedDeployment {
    private static final int NODES = 3;
    private static final int MAX_MOVES_TO_REST = 5_000_000;
    private static final int SUBMISSIONS_PER_FAULT = 25;

    final ClusterRunContext context;
    final List<SimulatedNode> nodes;
    final ClusterFaults faults;

    private final RaftModel raft;

    /** What can take a step. Each is listed as many times as its speed. */
    private final List<BooleanSupplier> movers = new ArrayList<>();

    private final int stepDownOdds;

    private SimulatedNode serving;
    private SimulatedBroker servingBroker;
    private long faultAtMove = Long.MAX_VALUE;

    SimulatedCluster(StoreSettings settings, long seed, SimulationCoverage coverage) {
        this.context = new ClusterRunContext(settings, seed, coverage);
        this.raft = new RaftModel(context);
        this.nodes = Stream.generate(() -> new SimulatedNode(context, raft))
                .limit(NODES)
                .toList();
        this.faults = new ClusterFaults(context, nodes);
        this.stepDownOdds = 8 << context.random.nextInt(6);
        nodes.forEach(node -> addMover(node::step, 2 + context.random.nextInt(4)));
        addMover(raft::step, 1 + context.random.nextInt(4));
    }

    @Override
    public void start() {
        moveUntil(() -> leader() != null
                && leader().broker() != null
                && leader().broker().isPromoted());
        serving = leader();
        servingBroker = serving.broker();
    }

    /** Hands over: the batches in flight are confirmed, and nothing more is proposed. */
    @Override
    public void stop() {
        CompletableFuture<Void> drained = servingBroker.epoch().end();
        moveUntil(() -> servingBroker() != null && drained.isDone());
        serving.stepDown();
    }

    @Override
    public void takeDown(boolean cutsPower) {
        if (isServing()) {
            serving.fail(cutsPower);
        }
    }

    @Override
    public void failAfter(int changes) {
        faultAtMove = changes == NEVER ? Long.MAX_VALUE : raft.moves() + changes;
        if (leader() != null) {
            leader().disk().failAfter(NEVER);
        }
    }

    @Override
    public void submit(Submission submission) {
        servingBroker.submit(submission);
        if (isServing() && context.oneIn(SUBMISSIONS_PER_FAULT)) {
            faults.injectIntoFollower(serving);
        }
    }

    @Override
    public boolean step() {
        boolean moved = false;
        for (int i = 0; i < NODES && isServing(); i++) {
            moved |= move();
        }
        servingBroker();
        return moved;
    }

    @Override
    public void runUntilIdle() {
        for (int steps = 0; step(); steps++) {
            THE_BROKER_KEEPS_RUNNING.check(steps < MAX_MOVES_TO_REST, "no rest after steps", steps);
        }
    }

    @Override
    public SimulatedNanoClock nanoClock() {
        return context.nanoClock;
    }

    @Override
    public long nowMillis() {
        return context.nowMillis;
    }

    @Override
    public void setClock(long millis) {
        context.nowMillis = millis;
        nodes.stream()
                .filter(node -> node.broker() != null)
                .forEach(node -> node.broker().threads.runRoundIfDue());
    }

    @Override
    public void setDiskShortfall(long bytes) {
        SimulatedBroker broker = context.pick(nodes).broker();
        if (broker != null) {
            broker.threads.runOnEngine(() -> broker.store.checkpointer().setShortfall(bytes));
        }
    }

    @Override
    public Store store() {
        return servingBroker().store;
    }

    @Override
    public SimulatedDisk disk() {
        return serving.disk();
    }

    @Override
    public byte[] bodyOf(Message message) {
        servingBroker();
        return serving.inspect(() -> SimulatedDeployment.super.bodyOf(message));
    }

    @Override
    public void observe(BiConsumer<SimulatedDisk.Access, String> observer) {
        nodes.forEach(node -> node.observe(observer));
    }

    @Override
    public void checkInternalInvariants() {
        nodes.forEach(node -> node.setCutOff(false));
        runUntilIdle();
        for (SimulatedNode node : nodes) {
            long end = node.broker().store.journal().endAddress();
            ALL_JOURNALS_ARE_THE_SAME.check(end == raft.reference.endAddress(), "a node has stopped short", end);
            node.checkJournalFrom(0);
        }
    }

    void addMover(BooleanSupplier mover, int speed) {
        movers.addAll(Collections.nCopies(speed, mover));
    }

    private boolean isServing() {
        return serving != null && servingBroker.equals(serving.broker());
    }

    private SimulatedBroker servingBroker() {
        if (!isServing()) {
            throw new LeaderLostException();
        }
        return servingBroker;
    }

    /** Raft's leader, if there is one. */
    SimulatedNode leader() {
        for (SimulatedNode node : nodes) {
            if (node.term() != null && !node.term().isOver()) {
                return node;
            }
        }
        return null;
    }

    private void moveUntil(BooleanSupplier condition) {
        for (int moves = 0; !condition.getAsBoolean(); moves++) {
            THE_BROKER_KEEPS_RUNNING.check(moves < MAX_MOVES_TO_REST && move(), "stuck after moves", moves);
        }
    }

    /** Elections, and the news of them, are slow beside the nodes' work. */
    boolean move() {
        if (raft.moves() >= faultAtMove && leader() != null) {
            faultAtMove = Long.MAX_VALUE;
            faults.injectIntoLeader(leader());
            return true;
        }
        return (context.oneIn(8) && elect())
                || (context.oneIn(stepDownOdds) && stepDownDeposed())
                || work()
                || elect()
                || stepDownDeposed();
    }

    private boolean work() {
        int first = context.random.nextInt(movers.size());
        BooleanSupplier idle = null;
        for (int i = 0; i < movers.size(); i++) {
            BooleanSupplier mover = movers.get((first + i) % movers.size());
            if (!mover.equals(idle) && mover.getAsBoolean()) {
                return true;
            }
            idle = mover;
        }
        return false;
    }

    private boolean elect() {
        if (leader() != null) {
            return false;
        }
        SimulatedNode elected = context.pick(
                nodes.stream().filter(node -> node.listener().isReachable()).toList());
        elected.stepDown();
        elected.setCutOff(false);
        elected.disk().failAfter(NEVER);
        elected.seekLeadership();
        return true;
    }

    private boolean stepDownDeposed() {
        for (SimulatedNode node : nodes) {
            if (node.term() != null && node.term().isOver() && node.listener().isReachable()) {
                SimulatedNode leader = leader();
                context.coverage.countIf(
                        leader != null
                                && leader.broker() != null
                                && leader.broker().isPromoted(),
                        "two leaders at once");
                node.stepDown();
                return true;
            }
        }
        return false;
    }
}
