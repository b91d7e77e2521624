package dev.waypost.bench.faults;

import static java.util.stream.Collectors.toSet;

import dev.waypost.bench.Stopwatch;
import dev.waypost.bench.cluster.DiskFault;
import dev.waypost.bench.cluster.Guarantee;
import dev.waypost.bench.cluster.NodeProcess;
import dev.waypost.bench.cluster.ProcessCluster;
import dev.waypost.bench.cluster.ProxyNetwork;
import dev.waypost.bench.survival.NonReconnectingClients;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Injects one fault at a time into a healthy cluster, checks that a majority carries on, and undoes the fault. */
final class FaultInjector {
    /** Time for a node to start, and for several elections. */
    private static final int ELECTIONS_MILLIS = 4000;

    private static final int LONG_FAULT_ONE_IN = 4;
    private static final int LONG_FAULT_PAUSES = 16;
    private static final int SLOW_SYNC_MILLIS = 100;
    private static final int POLL_MILLIS = 100;

    private final ProcessCluster cluster;
    private final ProxyNetwork network;
    private final HistoryRecorder recorder;
    private final NonReconnectingClients clients;
    private final Random random;
    private final Timing timing;
    private List<NodeProcess> victims = List.of();
    private Stopwatch sinceFault = new Stopwatch();

    /**
     * @param pauseMillis how long traffic flows during and after a fault, on average
     * @param limitSeconds how long a leader with a bad disk may stay
     */
    record Timing(int pauseMillis, int limitSeconds) {}

    FaultInjector(
            ProcessCluster cluster,
            ProxyNetwork network,
            HistoryRecorder recorder,
            NonReconnectingClients clients,
            Random random,
            Timing timing) {
        this.cluster = cluster;
        this.network = network;
        this.recorder = recorder;
        this.clients = clients;
        this.random = random;
        this.timing = timing;
    }

    /** Returns the nodes whose clients the fault may have cost their connections. */
    List<NodeProcess> inject(Fault fault, NodeProcess leader)
            throws IOException, InterruptedException, TimeoutException {
        List<NodeProcess> ranked = leaderFirst(leader);
        int spare = ranked.size() / 2;
        victims = fault.victimsAmong(ranked);
        recorder.add(new HistoryEvent.FaultBegun(
                fault, ranked.stream().map(node -> node.name).toList()));
        sinceFault = new Stopwatch();
        switch (fault) {
            case KILL_LEADER, KILL_FOLLOWER -> kill();
            case KILL_MAJORITY -> killMajority(ranked.subList(spare, ranked.size()));
            case KILL_ALL -> killMajority(ranked);
            case KILL_SPREE -> killOneAfterAnother();
            case STOP_LEADER -> stop();
            case ROLLING_RESTART -> restartInTurn();
            case TRANSFER -> cluster.makeLeader(ranked.get(1));
            case PAUSE_LEADER, PAUSE_FOLLOWER -> pause();
            case ISOLATE_LEADER, ISOLATE_FOLLOWER -> cutOff(network::blockBothWays);
            case MUTE_LEADER -> cutOff(network::blockBytes);
            case MUTE_FOLLOWER -> cutPartly(spared(), network::blockBytes);
            case DEAFEN_LEADER, DEAFEN_FOLLOWER -> cutOff(this::blockBytesTo);
            case FIREWALL_LEADER -> cutPartly(spared(), network::blockCalls);
            case CUT_ONE_LINK -> cutPartly(List.of(leader), network::blockBothWays);
            case CUT_FROM_LEADER -> cutPartly(List.of(leader), this::blockBytesTo);
            case CUT_TO_LEADER -> cutPartly(List.of(leader), network::blockBytes);
            case RESET_CONNECTIONS -> network.resetConnections();
            case HANG_LEADER_DISK, HANG_FOLLOWER_DISK ->
                stallDisks(victims, leader, disk -> disk.hang(random.nextBoolean()));
            case CRAWL_LEADER_DISK, CRAWL_FOLLOWER_DISK ->
                stallDisks(victims, leader, disk -> disk.delaySyncs(random.nextInt(1000, 3000)));
            case SLOW_ALL_DISKS -> stallDisks(ranked, leader, disk -> disk.delaySyncs(SLOW_SYNC_MILLIS));
            case WIPE_LEADER, WIPE_FOLLOWER -> wipe();
            case WIPE_WITNESS -> wipeUpToDateFollower(ranked.subList(0, spare + 1), ranked.get(1));
        }
        return victims;
    }

    /** Waits until a message sent from now on has been confirmed, and then for a random time. */
    void letTrafficFlow() throws InterruptedException {
        long mark = recorder.newNumber();
        cluster.await("a new message is confirmed", () -> recorder.hasConfirmAbove(mark));
        Thread.sleep(random.nextInt(2 * timing.pauseMillis() + 1));
    }

    /**
     * Keeps the fault in place, at times until leases end, connections time out, and a node misses more than the log
     * keeps. The {@code lost} nodes are those that surely cannot serve their clients meanwhile.
     */
    private void holdFault(List<NodeProcess> lost) throws IOException, InterruptedException, TimeoutException {
        letTrafficFlow();
        if (random.nextInt(LONG_FAULT_ONE_IN) == 0) {
            clients.expectCleanUpAfter(lost, sinceFault);
            long leftMillis = (long) (LONG_FAULT_PAUSES * timing.pauseMillis() - sinceFault.seconds() * 1000);
            Thread.sleep(Math.max(0, leftMillis));
        }
        clients.expectTrafficWithout(victims);
    }

    private void kill() throws IOException, InterruptedException, TimeoutException {
        killAtOnce(victims);
        holdFault(victims);
        victims.forEach(NodeProcess::start);
    }

    private void killMajority(List<NodeProcess> majority) throws InterruptedException {
        killAtOnce(majority);
        awaitMinorityNotReady(cluster.others(majority));
        recorder.add(new HistoryEvent.Healing());
        majority.forEach(NodeProcess::start);
    }

    private void killOneAfterAnother() throws InterruptedException {
        for (int kills = 0; kills < 2 * victims.size(); kills++) {
            NodeProcess victim = victims.get(kills == 0 ? 0 : random.nextInt(victims.size()));
            killAtOnce(List.of(victim));
            victim.start();
            Thread.sleep(random.nextInt(ELECTIONS_MILLIS));
        }
    }

    private void stop() throws IOException, InterruptedException, TimeoutException {
        for (NodeProcess victim : victims) {
            cluster.stop(victim);
        }
        holdFault(victims);
        victims.forEach(NodeProcess::start);
    }

    private void restartInTurn() throws InterruptedException {
        for (NodeProcess node : victims) {
            cluster.stop(node);
            node.start();
            cluster.awaitHealthy();
        }
    }

    private void pause() throws IOException, InterruptedException, TimeoutException {
        victims.forEach(NodeProcess::pause);
        holdFault(victims);
        victims.forEach(NodeProcess::resume);
    }

    private void cutOff(BiConsumer<NodeProcess, NodeProcess> cut)
            throws IOException, InterruptedException, TimeoutException {
        cutBetween(victims, spared(), cut);
        awaitMinorityNotReady(victims);
        holdFault(victims);
        heal();
    }

    /** For a cut after which a victim may still hear from some node, so that none is expected to be silent. */
    private void cutPartly(List<NodeProcess> from, BiConsumer<NodeProcess, NodeProcess> cut)
            throws IOException, InterruptedException, TimeoutException {
        cutBetween(victims, from, cut);
        holdFault(List.of());
        heal();
    }

    private void stallDisks(List<NodeProcess> nodes, NodeProcess leader, Consumer<DiskFault> stall)
            throws IOException, InterruptedException, TimeoutException {
        List<DiskFault> disks = new ArrayList<>();
        try {
            for (NodeProcess node : nodes) {
                disks.add(node.attachToDisk());
            }
            disks.forEach(stall);
            sinceFault = new Stopwatch();
            cluster.await("each disk has held a call", () -> disks.stream().allMatch(DiskFault::hasHeldACall));
            if (!victims.contains(leader) || awaitSparedLeader()) {
                holdFault(List.of());
            }
        } finally {
            disks.forEach(DiskFault::close);
        }
    }

    private boolean awaitSparedLeader() throws InterruptedException {
        for (; sinceFault.seconds() < timing.limitSeconds(); Thread.sleep(POLL_MILLIS)) {
            String leader = spared().get(0).api.leader();
            if (spared().stream().anyMatch(node -> node.name.equals(leader))) {
                return true;
            }
        }
        recorder.add(
                Guarantee.BAD_DISK_REPLACED, "none of %s led after %d s".formatted(spared(), timing.limitSeconds()));
        return false;
    }

    private void wipe() throws IOException, InterruptedException {
        killAtOnce(victims);
        for (NodeProcess victim : victims) {
            victim.wipe();
            victim.start();
        }
        cluster.awaitHealthy();
        cluster.makeLeader(victims.get(0));
    }

    private void wipeUpToDateFollower(List<NodeProcess> upToDate, NodeProcess wiped)
            throws IOException, InterruptedException {
        cutBetween(upToDate, cluster.others(upToDate), network::blockBothWays);
        letTrafficFlow();
        killAtOnce(upToDate);
        network.resetConnections();
        network.heal();
        wiped.wipe();
        wiped.start();
        List<NodeProcess> dead =
                upToDate.stream().filter(node -> !node.equals(wiped)).toList();
        awaitMinorityNotReady(cluster.others(dead));
        Thread.sleep(ELECTIONS_MILLIS);
        recorder.add(new HistoryEvent.Healing());
        dead.forEach(NodeProcess::start);
    }

    private void awaitMinorityNotReady(List<NodeProcess> minority) throws InterruptedException {
        recorder.add(
                new HistoryEvent.CutOff(minority.stream().map(node -> node.name).collect(toSet())));
        for (NodeProcess node : minority) {
            cluster.await("node " + node + ", in a minority, says that it is not ready", node.api::saysNotReady);
        }
    }

    private void heal() {
        recorder.add(new HistoryEvent.Healing());
        network.heal();
    }

    private void blockBytesTo(NodeProcess victim, NodeProcess other) {
        network.blockBytes(other, victim);
    }

    private static void cutBetween(
            List<NodeProcess> some, List<NodeProcess> others, BiConsumer<NodeProcess, NodeProcess> cut) {
        some.forEach(one -> others.forEach(other -> cut.accept(one, other)));
    }

    private static void killAtOnce(List<NodeProcess> nodes) {
        nodes.forEach(NodeProcess::kill);
        nodes.forEach(NodeProcess::awaitEnd);
    }

    private List<NodeProcess> leaderFirst(NodeProcess leader) {
        List<NodeProcess> ranked = new ArrayList<>(cluster.others(List.of(leader)));
        Collections.shuffle(ranked, random);
        ranked.add(0, leader);
        return ranked;
    }

    private List<NodeProcess> spared() {
        return cluster.others(victims);
    }
}
