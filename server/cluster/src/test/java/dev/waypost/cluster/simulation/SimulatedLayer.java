package dev.waypost.cluster.simulation;

import dev.waypost.cluster.connection.ConnectionLayer;
import dev.waypost.cluster.connection.DirectLink;
import dev.waypost.cluster.connection.LayerServer;
import dev.waypost.cluster.connection.LeaderLink;
import dev.waypost.engine.StandbyEngine;
import dev.waypost.engine.api.Engine;
import dev.waypost.engine.api.budget.WorkMemory;
import dev.waypost.engine.api.link.PromotionOptions;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * One node's real {@link ConnectionLayer} and {@link LayerServer}, wired to its simulated broker as {@code Node} does.
 */
final class SimulatedLayer implements NodeListener {
    /** For so long, a deposed leader may believe that a majority follows it. */
    private static final long BACKED_MILLIS = 1500;

    private static final long CENSUS_MILLIS = 1000;

    final String name;
    final SimulatedNode node;
    final ObservedLease lease;
    final WorkMemory memory = new WorkMemory(Long.MAX_VALUE);

    private final LayeredCluster cluster;
    private final SteadyClock clock;
    private ConnectionLayer layer;
    private LayerServer server;
    private RaftTermModel knownTerm;
    private CompletableFuture<Boolean> census;
    private Engine engine;
    private Condition condition = Condition.HEALTHY;
    private long censusEndsAtMillis;
    private long backedAtMillis;

    enum Condition {
        HEALTHY,
        FROZEN,
        CUT_OFF,
        /** It can send, and receives nothing. */
        CUT_OFF_INBOUND,
        CUT_OFF_OUTBOUND,
        DOWN
    }

    SimulatedLayer(String name, SimulatedNode node, LayeredCluster cluster) {
        this.name = name;
        this.node = node;
        this.cluster = cluster;
        this.clock = cluster.clock;
        this.lease = new ObservedLease(cluster.context, clock);
        startProcess();
        node.setListener(this);
    }

    ConnectionLayer layer() {
        return layer;
    }

    LayerServer server() {
        return server;
    }

    void setCondition(Condition changed) {
        condition = changed;
    }

    boolean canSend() {
        return condition != Condition.CUT_OFF && condition != Condition.CUT_OFF_OUTBOUND;
    }

    boolean canReceive() {
        return condition == Condition.HEALTHY || condition == Condition.CUT_OFF_OUTBOUND;
    }

    boolean isAttachedTo(SimulatedLayer leader) {
        return lease.isAttachedTo(leader);
    }

    boolean isLeading() {
        return engine != null;
    }

    /** Tells the layer of a change of leader, and returns false if it can hear of none. */
    boolean followLeader() {
        SimulatedLayer leader = cluster.leader();
        RaftTermModel term = leader == null ? null : leader.node.term();
        if (term == knownTerm || !canReceive()) {
            return false;
        }
        knownTerm = term;
        layer.follow(leader == null ? null : leader.name);
        return true;
    }

    /** Call before the clock ticks. */
    void noteBacking() {
        backedAtMillis = cluster.leader() == this ? clock.millis() : backedAtMillis;
    }

    void tick() {
        lease.endIfRunOut();
        if (!isFrozen()) {
            layer.tick();
            server.tick();
        }
    }

    /** Its clients are lost. The next process runs as soon as the node's condition allows. */
    void restartProcess(boolean resetsLinks) {
        cluster.network.processEnded(this, resetsLinks);
        lease.end();
        closeEngine();
        startProcess();
    }

    @Override
    public boolean isFrozen() {
        return condition == Condition.FROZEN || condition == Condition.DOWN;
    }

    @Override
    public boolean isReachable() {
        return condition == Condition.HEALTHY;
    }

    @Override
    public PromotionOptions succession() {
        if (census == null) {
            census = server.findSurvivor(cluster.names());
            censusEndsAtMillis = clock.millis() + CENSUS_MILLIS;
        }
        if (clock.millis() >= censusEndsAtMillis && cluster.layers.stream().noneMatch(any -> any.lease.isHeld())) {
            census.complete(false);
        }
        return census.isDone() ? new PromotionOptions(census.join(), memory) : null;
    }

    @Override
    public void beforePromotion(StandbyEngine standby) {
        cluster.takingOver(standby, census.join());
    }

    @Override
    public void startedLeading(Engine promoted, Executor engineThread) {
        engine = promoted;
        server.startLeading(task -> engineThread.execute(() -> task.accept(promoted)));
    }

    @Override
    public void steppedDown() {
        census = null;
        if (isLeading()) {
            closeEngine();
            server.stopLeading();
        }
    }

    @Override
    public void failed() {
        if (cluster.losesProcesses()) {
            restartProcess(true);
        }
    }

    private void startProcess() {
        layer = new ConnectionLayer(this::dial, clock::millis);
        server = new LayerServer(clock::millis, this::isBacked);
        knownTerm = null;
    }

    private LeaderLink dial(String leaderName, LeaderLink.Receiver receiver) {
        SimulatedLayer leader = cluster.named(leaderName);
        return lease.watch(
                leader,
                receiver,
                watched -> leader == this
                        ? new DirectLink(name, server, watched)
                        : cluster.network.open(this, leader, watched));
    }

    private boolean isBacked() {
        return cluster.leader() == this || clock.millis() - backedAtMillis <= BACKED_MILLIS;
    }

    private void closeEngine() {
        Optional.ofNullable(engine).ifPresent(Engine::close);
        engine = null;
    }
}
