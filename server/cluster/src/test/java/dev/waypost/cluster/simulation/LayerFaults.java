package dev.waypost.cluster.simulation;

import dev.waypost.cluster.simulation.SimulatedLayer.Condition;
import dev.waypost.engine.harness.LeaderLostException;
import java.util.List;

/**
 * Injects the faults that connection layers have to ride out. A fault begins only while every lease is fresh, and only
 * one that takes time runs at once. So a node that has not been {@linkplain #lose lost} has no excuse to lose its
 * lease.
 */
final class LayerFaults {
    private static final int MAX_PAUSE_MILLIS = 2000;
    private static final int MAX_ELECTION_MILLIS = 1500;
    private static final int MAX_DELAY_MILLIS = 10_000;
    private static final List<Condition> PAUSES =
            List.of(Condition.FROZEN, Condition.CUT_OFF, Condition.CUT_OFF_INBOUND, Condition.CUT_OFF_OUTBOUND);

    private final LayeredCluster cluster;
    private final SimulatedCluster replicas;
    private final ClusterRunContext context;
    private final SteadyClock clock;
    private SimulatedLayer lost;
    private long pausedUntilMillis;

    LayerFaults(LayeredCluster cluster, SimulatedCluster replicas) {
        this.cluster = cluster;
        this.replicas = replicas;
        this.context = cluster.context;
        this.clock = cluster.clock;
    }

    /** Null if no node is. */
    SimulatedLayer lost() {
        return lost;
    }

    boolean isPausing() {
        return clock.millis() < pausedUntilMillis;
    }

    /** A node without a lease has none to lose. */
    boolean mayBegin() {
        return cluster.layers.stream().allMatch(node -> node == lost || !node.lease.isHeld() || node.lease.isFresh())
                && cluster.leader() != null
                && cluster.leader().isReachable();
    }

    /** Call only if a fault {@link #mayBegin}. */
    void injectIntoLeader() {
        SimulatedLayer leader = cluster.leader();
        int kind = context.random.nextInt(5);
        if (kind == 0 && !isPausing()) {
            int millis = pause(leader);
            if (!context.oneIn(4)) {
                clock.after(context.random.nextInt(Math.min(millis, MAX_ELECTION_MILLIS)), leader.node.term()::depose);
            }
        } else if (kind == 1 && leader.isLeading()) {
            handOver();
        } else {
            replicas.faults.injectIntoLeader(leader.node);
        }
    }

    /** Changes no leader. */
    void injectElsewhere() {
        if (!mayBegin()) {
            return;
        }
        SimulatedLayer node = context.pick(cluster.layers);
        List<SimulatedLink> links = cluster.network.linksInUse();
        int kind = context.random.nextInt(12);
        if (kind < 5 && cluster.leader().isLeading()) {
            replicas.faults.injectIntoFollower(cluster.leader().node);
        } else if (kind == 5 && !isPausing() && node != lost) {
            pause(node);
        } else if (kind < 8 && !isPausing() && !links.isEmpty()) {
            delay(context.pick(links));
        } else if (!links.isEmpty()) {
            reset(context.pick(links));
        }
    }

    /** A resend is over too soon for a fault at a random moment. */
    void interruptResends() {
        for (SimulatedLayer node : cluster.layers) {
            if (node.lease.isWithinResend() && context.oneIn(8) && mayBegin()) {
                cluster.network.linksInUse().stream()
                        .filter(link -> link.from == node)
                        .forEach(this::reset);
            }
        }
    }

    /** Takes a node from the others until {@link #bringBack}. Call it only while all is calm. */
    void lose(SimulatedLayer node, Condition condition, boolean isNoticed) {
        context.count((node == cluster.leader() ? "leader" : "follower") + " lost: " + condition);
        lost = node;
        node.lease.excuseUntil(Long.MAX_VALUE);
        node.setCondition(condition);
        if (condition == Condition.DOWN) {
            node.restartProcess(isNoticed);
            node.node.fail(!isNoticed);
            if (isNoticed) {
                cluster.layers.forEach(other -> other.server().nodeGone(node.name));
            }
        } else if (node.node.term() != null) {
            int electionMillis = context.random.nextInt(MAX_ELECTION_MILLIS);
            clock.after(electionMillis, node.node.term()::depose);
            pausedUntilMillis = clock.millis() + electionMillis;
        }
    }

    void bringBack() {
        lost.lease.excuseUntil(clock.millis());
        lost.setCondition(Condition.HEALTHY);
        cluster.layers.forEach(other -> other.server().nodeAnswers(lost.name));
        lost = null;
    }

    private int pause(SimulatedLayer node) {
        Condition condition = context.pick(PAUSES);
        int millis = 1 + context.random.nextInt(MAX_PAUSE_MILLIS);
        context.count((node == cluster.leader() ? "leader" : "follower") + " paused: " + condition);
        node.setCondition(condition);
        clock.after(millis, () -> node.setCondition(Condition.HEALTHY));
        pausedUntilMillis = clock.millis() + millis;
        return millis;
    }

    private void handOver() {
        try {
            replicas.start();
            replicas.stop();
            context.count("handed over");
        } catch (LeaderLostException failed) {
            context.count("failed while handing over");
        }
    }

    private void reset(SimulatedLink link) {
        link.toNode.cut(true);
        link.toLeader.cut(context.oneIn(2));
        context.count("link reset");
    }

    /** A delay that is long enough makes the node open a new link, which then overtakes the old one. */
    private void delay(SimulatedLink link) {
        int millis = context.random.nextInt(MAX_DELAY_MILLIS >> context.random.nextInt(6));
        long untilMillis = clock.millis() + millis;
        if (context.oneIn(3)) {
            reset(link);
            cluster.network.holdNextLink(link.from, untilMillis);
        } else {
            // As in TCP, one direction soon stops without the other.
            boolean outboundFirst = context.oneIn(2);
            (outboundFirst ? link.toLeader : link.toNode).holdUntil(untilMillis);
            clock.after(1, () -> (outboundFirst ? link.toNode : link.toLeader).holdUntil(untilMillis));
        }
        pausedUntilMillis = clock.millis() + Math.min(millis, MAX_PAUSE_MILLIS);
        context.count("link delayed");
    }
}
