package dev.waypost.cluster.simulation;

import static dev.waypost.engine.simulation.Invariant.CLIENTS_LEAVE_NOTHING_BEHIND;
import static dev.waypost.engine.simulation.Invariant.NOTHING_STALLS;

import dev.waypost.engine.StandbyEngine;
import dev.waypost.engine.api.client.ClientPeer;
import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.Submission;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.harness.SimulatedDeployment;
import dev.waypost.engine.harness.SimulatedNanoClock;
import dev.waypost.engine.simulation.SimulationCoverage;
import dev.waypost.store.Store;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.journal.Journal;
import dev.waypost.store.simulated.SimulatedDisk;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

/**
 * A {@link SimulatedCluster} with a connection layer on each node. Its clients sit on all nodes, and a change of leader
 * is only a pause to them. The {@link SteadyClock} ticks when nothing else can move and some node is not served.
 */
final class LayeredCluster implements SimulatedDeployment {
    private static final int MAX_MOVES_TO_REST = 300_000;
    private static final long MAX_MILLIS_TO_REST = 30_000;
    private static final int SUBMISSIONS_PER_FAULT = 25;

    final ClusterRunContext context;
    final SteadyClock clock = new SteadyClock();
    final SimulatedNetwork network;
    final List<SimulatedLayer> layers = new ArrayList<>();
    final LayerFaults faults;

    private final SimulatedCluster replicas;
    /** Of the clients that come through {@link #submit}. */
    private final Map<ClientPeer, SimulatedLayer> nodeOfClient = new LinkedHashMap<>();

    private boolean losesProcesses;
    private boolean injectsFaults = true;
    private int stepsToLeaderFault = NEVER;
    private int movesSinceRest;
    private int takeoverCount;
    private long takenOverAtMillis;

    LayeredCluster(StoreSettings settings, long seed, SimulationCoverage coverage) {
        this.replicas = new SimulatedCluster(settings, seed, coverage);
        this.context = replicas.context;
        this.network = new SimulatedNetwork(context, clock);
        this.faults = new LayerFaults(this, replicas);
        for (SimulatedNode node : replicas.nodes) {
            SimulatedLayer layer = new SimulatedLayer("node" + layers.size(), node, this);
            layers.add(layer);
            replicas.addMover(layer::followLeader, 1);
        }
        replicas.addMover(network::step, 1 + context.random.nextInt(6));
    }

    /** Unless set, a node's failure spares its layer, for a model that knows nothing of lost clients. */
    void setLosesProcesses(boolean loses) {
        losesProcesses = loses;
    }

    boolean losesProcesses() {
        return losesProcesses;
    }

    /** From now on, {@link #submit} causes no faults. */
    void stopRandomFaults() {
        injectsFaults = false;
    }

    /** Raft's leader, if there is one. */
    SimulatedLayer leader() {
        SimulatedNode leader = replicas.leader();
        return leader == null ? null : (SimulatedLayer) leader.listener();
    }

    Set<String> names() {
        return layers.stream().map(layer -> layer.name).collect(Collectors.toSet());
    }

    SimulatedLayer named(String name) {
        return layers.stream()
                .filter(layer -> layer.name.equals(name))
                .findFirst()
                .orElseThrow();
    }

    /** The nodes that a new client can connect to. */
    List<SimulatedLayer> serving() {
        return layers.stream()
                .filter(layer -> layer.lease.isHeld() && layer != faults.lost())
                .toList();
    }

    void takingOver(StandbyEngine follower, boolean keepsClients) {
        context.count(keepsClients ? "takeover" : "restart");
        if (keepsClients) {
            new RecordedClients(follower).countInherited(context.coverage);
        }
        takeoverCount++;
        takenOverAtMillis = clock.millis();
    }

    long takenOverAtMillis() {
        return takenOverAtMillis;
    }

    /** Takes up to so many steps, in which no time passes. */
    void move(int steps) {
        for (int left = steps; left > 0 && move(); left--) {}
    }

    /** Runs until every node is served. Work may still be under way. */
    void runUntilCalm() {
        runUntil(() -> faults.mayBegin() && isServed());
    }

    /** Deposes the leader as soon as so many more bytes of its facts are committed, or else once it is at rest. */
    void deposeAfterFacts(int bytes) {
        runUntilCalm();
        SimulatedLayer leader = leader();
        RaftTermModel term = leader.node.term();
        Journal journal = leader.node.broker().store.journal();
        long address = journal.releasedAddress() + bytes;
        while (journal.releasedAddress() < address && move()) {}
        term.depose();
    }

    /** Lets a tick pass. Work may be under way, as long as no renewal is overdue. */
    void passTime() {
        while (!faults.mayBegin() && move()) {}
        tick();
    }

    @Override
    public void start() {
        runUntilIdle();
    }

    @Override
    public void stop() {
        replicas.start();
        replicas.stop();
    }

    /** Takes down every node, since nothing less disconnects all clients. */
    @Override
    public void takeDown(boolean cutsPower) {
        for (SimulatedLayer layer : layers) {
            layer.restartProcess(true);
            layer.node.fail(cutsPower);
        }
        nodeOfClient.clear();
    }

    /** The fault comes after a few times as many steps, or else when the cluster has come to rest. */
    @Override
    public void failAfter(int changes) {
        stepsToLeaderFault = changes == NEVER ? NEVER : context.random.nextInt(8 * (changes + 1));
        replicas.failAfter(NEVER);
    }

    @Override
    public boolean keepsClients() {
        return true;
    }

    @Override
    public int takeoverCount() {
        return takeoverCount;
    }

    @Override
    public void submit(Submission submission) {
        nodeOfClient
                .computeIfAbsent(submission.peer(), unused -> context.pick(serving()))
                .layer()
                .submit(List.of(submission));
        if (submission.commands().stream().anyMatch(command -> command.request() instanceof Request.Disconnect)) {
            nodeOfClient.remove(submission.peer());
        }
        if (injectsFaults && context.oneIn(SUBMISSIONS_PER_FAULT)) {
            move(context.random.nextInt(40));
            faults.injectElsewhere();
        }
    }

    @Override
    public boolean step() {
        if (move()) {
            return true;
        }
        if (!isServed()) {
            tick();
            return true;
        }
        boolean isFaultDue = stepsToLeaderFault != NEVER;
        stepsToLeaderFault = isFaultDue ? 0 : NEVER;
        return isFaultDue;
    }

    @Override
    public void runUntilIdle() {
        runUntil(() -> false);
    }

    private void runUntil(BooleanSupplier condition) {
        long deadlineMillis = clock.millis() + MAX_MILLIS_TO_REST;
        while (!condition.getAsBoolean() && step()) {
            NOTHING_STALLS.check(clock.millis() < deadlineMillis, "some node is not served at", clock.millis());
        }
    }

    @Override
    public long nowMillis() {
        return replicas.nowMillis();
    }

    @Override
    public void setClock(long millis) {
        replicas.setClock(millis);
    }

    @Override
    public SimulatedNanoClock nanoClock() {
        return replicas.nanoClock();
    }

    @Override
    public void setDiskShortfall(long bytes) {
        replicas.setDiskShortfall(bytes);
    }

    @Override
    public Store store() {
        replicas.start();
        return replicas.store();
    }

    @Override
    public SimulatedDisk disk() {
        replicas.start();
        return replicas.disk();
    }

    @Override
    public byte[] bodyOf(Message message) {
        replicas.start();
        return replicas.bodyOf(message);
    }

    @Override
    public void observe(BiConsumer<SimulatedDisk.Access, String> observer) {
        replicas.observe(observer);
    }

    /** The clients leave, and then the nodes do. */
    @Override
    public void checkInternalInvariants() {
        stopRandomFaults();
        setLosesProcesses(false);
        Command disconnect = new Command(0, 0, false, new Request.Disconnect(false));
        List.copyOf(nodeOfClient.keySet()).forEach(peer -> submit(new Submission(peer, List.of(disconnect), () -> {})));
        // A node acknowledges its last outputs with a renewal.
        for (int ticks = 0; ticks < 5; ticks++) {
            runUntilIdle();
            tick();
        }
        recordedAtRest().checkHasOnlyLeases(layers.size());
        for (SimulatedLayer node : layers) {
            CLIENTS_LEAVE_NOTHING_BEHIND.check(node.memory.usedBytes() == 0, "work memory", node.memory.usedBytes());
            NOTHING_STALLS.check(node.layer().drain().isDone(), "requests are left on", node.name);
        }
        List<CompletableFuture<Void>> left =
                layers.stream().map(node -> node.layer().leave()).toList();
        recordedAtRest().checkHasOnlyLeases(0);
        NOTHING_STALLS.check(left.stream().allMatch(CompletableFuture::isDone), "a node could not leave", left);
    }

    private RecordedClients recordedAtRest() {
        while (move()) {}
        // Facts that nothing waits for linger for a moment.
        setClock(nowMillis() + 100);
        replicas.start();
        replicas.checkInternalInvariants();
        SimulatedNode follower = layers.get(leader() == layers.get(0) ? 1 : 0).node;
        return follower.inspect(() -> new RecordedClients(follower.broker().standby));
    }

    /** A successor often fails too, soon after it has taken over. */
    private boolean move() {
        if (stepsToLeaderFault == 0 && faults.mayBegin()) {
            stepsToLeaderFault = context.oneIn(3) ? context.random.nextInt(300) : NEVER;
            faults.injectIntoLeader();
            return true;
        }
        if (stepsToLeaderFault != NEVER && stepsToLeaderFault > 0) {
            stepsToLeaderFault--;
        }
        faults.interruptResends();
        boolean moved = replicas.move();
        movesSinceRest = moved ? movesSinceRest + 1 : 0;
        NOTHING_STALLS.check(movesSinceRest < MAX_MOVES_TO_REST, "no rest after moves", movesSinceRest);
        return moved;
    }

    private boolean isServed() {
        SimulatedLayer leader = leader();
        return !faults.isPausing()
                && leader != faults.lost()
                && layers.stream()
                        .allMatch(node -> node == faults.lost() || (node.isAttachedTo(leader) && node.lease.isFresh()));
    }

    private void tick() {
        layers.forEach(SimulatedLayer::noteBacking);
        clock.tick();
        layers.forEach(SimulatedLayer::tick);
    }
}
