package dev.waypost.cluster.simulation;

import static dev.waypost.engine.simulation.Invariant.ALL_JOURNALS_ARE_THE_SAME;
import static dev.waypost.engine.simulation.Invariant.THE_BROKER_KEEPS_RUNNING;

import dev.waypost.engine.client.Submission;
import dev.waypost.engine.harness.Deployment;
import dev.waypost.engine.harness.Failover;
import dev.waypost.engine.harness.TurnClock;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.simulation.Coverage;
import dev.waypost.store.Store;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.simulated.SimulatedDisk;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * Three nodes as their clients see them. Clients stay with their leader until it finds that it has been deposed, by
 * when another may have been leading for a while.
 */
final class Cluster implements Deployment {
    private static final int NODES = 3;
    private static final int MAX_MOVES_TO_REST = 5_000_000;
    private static final int SUBMISSIONS_PER_TROUBLE = 25;

    private final World world;
    private final RaftModel raft;
    private final List<Node> nodes;
    private final Faults faults;

    /** What can take a step. Each is listed as many times as its speed. */
    private final List<BooleanSupplier> movers = new ArrayList<>();

    private final int patience;

    private Node serving;
    private SimulatedBroker servingBroker;
    private long strikeAtMove = Long.MAX_VALUE;

    Cluster(StoreSettings settings, long seed, Coverage coverage) {
        this.world = new World(settings, seed, coverage);
        this.raft = new RaftModel(world);
        this.nodes = Stream.generate(() -> new Node(world, raft)).limit(NODES).toList();
        this.faults = new Faults(world, nodes);
        this.patience = 8 << world.random.nextInt(6);
        nodes.forEach(node -> addMover(node::step, 2 + world.random.nextInt(4)));
        addMover(raft::step, 1 + world.random.nextInt(4));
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
        servingBroker.epoch().end();
        moveUntil(() -> servingBroker().epoch().isIdle());
        serving.leaveSeat();
    }

    @Override
    public void takeDown(boolean cutsPower) {
        if (isServing()) {
            serving.fail(cutsPower);
        }
    }

    @Override
    public void failAfter(int changes) {
        strikeAtMove = changes == NEVER ? Long.MAX_VALUE : raft.moves() + changes;
        if (leader() != null) {
            leader().folder().disk.failAfter(NEVER);
        }
    }

    @Override
    public void submit(Submission submission) {
        servingBroker.submit(submission);
        if (isServing() && world.oneIn(SUBMISSIONS_PER_TROUBLE)) {
            faults.troubleFollower(serving);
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
    public void settle() {
        for (int steps = 0; step(); steps++) {
            THE_BROKER_KEEPS_RUNNING.check(steps < MAX_MOVES_TO_REST, "no rest after steps", steps);
        }
    }

    @Override
    public TurnClock turnClock() {
        return world.turnClock;
    }

    @Override
    public long nowMillis() {
        return world.nowMillis;
    }

    @Override
    public void setClock(long millis) {
        world.nowMillis = millis;
        nodes.stream()
                .filter(node -> node.broker() != null)
                .forEach(node -> node.broker().threads.noticeClock());
    }

    @Override
    public void setDiskShortfall(long bytes) {
        SimulatedBroker broker = world.pick(nodes).broker();
        if (broker != null) {
            broker.threads.runOnEngine(() -> broker.store.checkpoints().setShortfall(bytes));
        }
    }

    @Override
    public Store store() {
        return servingBroker().store;
    }

    @Override
    public SimulatedDisk disk() {
        return serving.folder().disk;
    }

    @Override
    public byte[] bodyOf(Message message) {
        servingBroker();
        return serving.inspect(() -> Deployment.super.bodyOf(message));
    }

    @Override
    public void observe(BiConsumer<SimulatedDisk.Access, String> observer) {
        nodes.forEach(node -> node.observe(observer));
    }

    @Override
    public void audit() {
        nodes.forEach(node -> node.setCutOff(false));
        settle();
        for (Node node : nodes) {
            long end = node.broker().store.journal().endAddress();
            ALL_JOURNALS_ARE_THE_SAME.check(end == raft.canon.endAddress(), "a node has stopped short", end);
            node.checkJournalFrom(0);
        }
    }

    private void addMover(BooleanSupplier mover, int speed) {
        movers.addAll(Collections.nCopies(speed, mover));
    }

    private boolean isServing() {
        return serving != null && servingBroker.equals(serving.broker());
    }

    private SimulatedBroker servingBroker() {
        if (!isServing()) {
            throw new Failover();
        }
        return servingBroker;
    }

    /** Raft's leader, if there is one. */
    private Node leader() {
        for (Node node : nodes) {
            if (node.reign() != null && !node.reign().isOver()) {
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
    private boolean move() {
        if (raft.moves() >= strikeAtMove && leader() != null) {
            strikeAtMove = Long.MAX_VALUE;
            faults.strikeLeader(leader());
            return true;
        }
        return (world.oneIn(8) && elect()) || (world.oneIn(patience) && unseat()) || work() || elect() || unseat();
    }

    private boolean work() {
        int first = world.random.nextInt(movers.size());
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
        Node elected = world.pick(nodes);
        elected.leaveSeat();
        elected.setCutOff(false);
        elected.folder().disk.failAfter(NEVER);
        elected.seekSeat();
        return true;
    }

    private boolean unseat() {
        for (Node node : nodes) {
            if (node.reign() != null && node.reign().isOver()) {
                Node leader = leader();
                world.coverage.countIf(
                        leader != null
                                && leader.broker() != null
                                && leader.broker().isPromoted(),
                        "two leaders at once");
                node.leaveSeat();
                return true;
            }
        }
        return false;
    }
}
