package dev.waypost.bench.cluster;

import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;

/** Injects one fault at a time into a healthy cluster, checks that a majority carries on, and undoes the fault. */
final class FaultInjector {
    /** Time for a node to start, and for several elections. */
    private static final int ELECTIONS_MILLIS = 5000;

    private final ProcessCluster cluster;
    private final ProxyNetwork network;
    private final HistoryRecorder recorder;
    private final Random random;
    private final int pauseMillis;

    FaultInjector(
            ProcessCluster cluster, ProxyNetwork network, HistoryRecorder recorder, Random random, int pauseMillis) {
        this.cluster = cluster;
        this.network = network;
        this.recorder = recorder;
        this.random = random;
        this.pauseMillis = pauseMillis;
    }

    void inject(Fault fault, NodeProcess leader) throws IOException, InterruptedException {
        List<NodeProcess> ranked = leaderFirst(leader);
        int spare = ranked.size() / 2;
        List<NodeProcess> withLeader = ranked.subList(0, spare);
        List<NodeProcess> followers = ranked.subList(1, 1 + spare);
        NodeProcess follower = followers.get(0);
        recorder.add(new HistoryEvent.Remark(fault + ", with the nodes ranked " + ranked));
        switch (fault) {
            case KILL_LEADER -> kill(withLeader);
            case KILL_FOLLOWER -> kill(followers);
            case KILL_MAJORITY -> killMajority(ranked.subList(spare, ranked.size()));
            case KILL_ALL -> killMajority(ranked);
            case PAUSE_LEADER -> pause(withLeader);
            case PAUSE_FOLLOWER -> pause(followers);
            case ISOLATE_LEADER -> cutOff(withLeader, this::cutBothWays);
            case ISOLATE_FOLLOWER -> cutOff(followers, this::cutBothWays);
            case MUTE_LEADER -> cutOff(withLeader, network::blockBytes);
            case MUTE_FOLLOWER -> cutPartly(followers, others(followers), network::blockBytes);
            case DEAFEN_LEADER -> cutOff(withLeader, (victim, other) -> network.blockBytes(other, victim));
            case DEAFEN_FOLLOWER -> cutOff(followers, (victim, other) -> network.blockBytes(other, victim));
            case FIREWALL_LEADER -> cutPartly(withLeader, others(withLeader), network::blockCalls);
            case CUT_ONE_LINK -> cutPartly(List.of(leader), List.of(follower), this::cutBothWays);
            case RESET_CONNECTIONS -> network.resetConnections();
            case WIPE_LEADER -> wipe(withLeader);
            case WIPE_FOLLOWER -> wipe(followers);
            case WIPE_WITNESS -> wipeUpToDateFollower(ranked.subList(0, spare + 1), follower);
            case KILL_SPREE -> killOneAfterAnother(ranked);
            case ROLLING_RESTART -> restartInTurn(ranked);
            case TRANSFER -> makeLeader(follower);
        }
    }

    /** Waits until a message sent from now on has been confirmed, and then for a random time. */
    void letTrafficFlow() throws InterruptedException {
        long mark = recorder.newNumber();
        cluster.await("a new message is confirmed", () -> recorder.hasConfirmAbove(mark));
        Thread.sleep(random.nextInt(2 * pauseMillis + 1));
    }

    /** Keeps the fault in place, at times until connections time out and a node misses more than the log keeps. */
    private void holdFault() throws InterruptedException {
        letTrafficFlow();
        Thread.sleep(random.nextInt(3) == 0 ? 6L * pauseMillis : 0);
    }

    private void kill(List<NodeProcess> victims) throws InterruptedException {
        killAtOnce(victims);
        holdFault();
        victims.forEach(NodeProcess::start);
    }

    private void killMajority(List<NodeProcess> victims) throws InterruptedException {
        killAtOnce(victims);
        awaitMinorityNotReady(others(victims));
        recorder.add(new HistoryEvent.Healing());
        victims.forEach(NodeProcess::start);
    }

    private void pause(List<NodeProcess> victims) throws InterruptedException {
        victims.forEach(NodeProcess::pause);
        holdFault();
        victims.forEach(NodeProcess::resume);
    }

    private void cutOff(List<NodeProcess> minority, BiConsumer<NodeProcess, NodeProcess> cut)
            throws InterruptedException {
        cutBetween(minority, others(minority), cut);
        awaitMinorityNotReady(minority);
        holdFault();
        heal();
    }

    /** For a cut after which every node may still hear from the leader, so that no node is expected to be silent. */
    private void cutPartly(List<NodeProcess> some, List<NodeProcess> others, BiConsumer<NodeProcess, NodeProcess> cut)
            throws InterruptedException {
        cutBetween(some, others, cut);
        holdFault();
        heal();
    }

    private void wipe(List<NodeProcess> victims) throws IOException, InterruptedException {
        killAtOnce(victims);
        for (NodeProcess victim : victims) {
            victim.wipe();
            victim.start();
        }
        cluster.awaitHealthy();
        makeLeader(victims.get(0));
    }

    private void wipeUpToDateFollower(List<NodeProcess> upToDate, NodeProcess wiped)
            throws IOException, InterruptedException {
        cutBetween(upToDate, others(upToDate), this::cutBothWays);
        letTrafficFlow();
        killAtOnce(upToDate);
        network.resetConnections();
        network.heal();
        wiped.wipe();
        wiped.start();
        List<NodeProcess> dead =
                upToDate.stream().filter(node -> !node.equals(wiped)).toList();
        awaitMinorityNotReady(others(dead));
        Thread.sleep(ELECTIONS_MILLIS);
        recorder.add(new HistoryEvent.Healing());
        dead.forEach(NodeProcess::start);
    }

    private void killOneAfterAnother(List<NodeProcess> nodes) throws InterruptedException {
        for (int kills = 0; kills < 2 * nodes.size(); kills++) {
            NodeProcess victim = nodes.get(kills == 0 ? 0 : random.nextInt(nodes.size()));
            killAtOnce(List.of(victim));
            victim.start();
            Thread.sleep(random.nextInt(ELECTIONS_MILLIS));
        }
    }

    private void restartInTurn(List<NodeProcess> nodes) throws InterruptedException {
        for (NodeProcess node : nodes) {
            cluster.stop(node);
            node.start();
            cluster.awaitHealthy();
        }
    }

    private void makeLeader(NodeProcess node) throws InterruptedException {
        cluster.await("node " + node + " leads", () -> {
            boolean leads = node.api.cluster().path("leader").asText().equals(node.name);
            if (!leads) {
                node.api.requestTransferTo(node.name);
            }
            return leads;
        });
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

    private void cutBothWays(NodeProcess one, NodeProcess other) {
        network.blockBytes(one, other);
        network.blockBytes(other, one);
    }

    private static void cutBetween(
            List<NodeProcess> some, List<NodeProcess> others, BiConsumer<NodeProcess, NodeProcess> cut) {
        some.forEach(one -> others.forEach(other -> cut.accept(one, other)));
    }

    private static void killAtOnce(List<NodeProcess> victims) {
        victims.forEach(NodeProcess::kill);
        victims.forEach(NodeProcess::awaitEnd);
    }

    private List<NodeProcess> leaderFirst(NodeProcess leader) {
        List<NodeProcess> ranked = new ArrayList<>(others(List.of(leader)));
        Collections.shuffle(ranked, random);
        ranked.add(0, leader);
        return ranked;
    }

    private List<NodeProcess> others(List<NodeProcess> some) {
        return cluster.nodes().stream().filter(node -> !some.contains(node)).toList();
    }
}
