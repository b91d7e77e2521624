package dev.waypost.bench.cluster;

import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;

/** Injects one fault at a time into a healthy cluster, checks that a majority carries on, and undoes the fault. */
final class Saboteur {
    /** Time for a node to start, and for several elections. */
    private static final int ELECTIONS_MILLIS = 5000;

    private final Cluster cluster;
    private final Network network;
    private final Recorder recorder;
    private final Random random;
    private final int pauseMillis;

    Saboteur(Cluster cluster, Network network, Recorder recorder, Random random, int pauseMillis) {
        this.cluster = cluster;
        this.network = network;
        this.recorder = recorder;
        this.random = random;
        this.pauseMillis = pauseMillis;
    }

    void inflict(Fault fault, Node leader) throws IOException, InterruptedException {
        List<Node> ranked = leaderFirst(leader);
        int spare = ranked.size() / 2;
        List<Node> withLeader = ranked.subList(0, spare);
        List<Node> followers = ranked.subList(1, 1 + spare);
        Node follower = followers.get(0);
        recorder.add(new Event.Remark(fault + ", with the nodes ranked " + ranked));
        switch (fault) {
            case KILL_LEADER -> kill(withLeader);
            case KILL_FOLLOWER -> kill(followers);
            case KILL_MAJORITY -> killMajority(ranked.subList(spare, ranked.size()));
            case KILL_ALL -> killMajority(ranked);
            case PAUSE_LEADER -> pause(withLeader);
            case PAUSE_FOLLOWER -> pause(followers);
            case ISOLATE_LEADER -> cutOff(withLeader, this::sever);
            case ISOLATE_FOLLOWER -> cutOff(followers, this::sever);
            case MUTE_LEADER -> cutOff(withLeader, network::silence);
            case MUTE_FOLLOWER -> hamper(followers, others(followers), network::silence);
            case DEAFEN_LEADER -> cutOff(withLeader, (victim, other) -> network.silence(other, victim));
            case DEAFEN_FOLLOWER -> cutOff(followers, (victim, other) -> network.silence(other, victim));
            case FIREWALL_LEADER -> hamper(withLeader, others(withLeader), network::barCalls);
            case CUT_ONE_LINK -> hamper(List.of(leader), List.of(follower), this::sever);
            case RESET_CONNECTIONS -> network.resetConnections();
            case WIPE_LEADER -> wipe(withLeader);
            case WIPE_FOLLOWER -> wipe(followers);
            case WIPE_WITNESS -> wipeWitness(ranked.subList(0, spare + 1), follower);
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
    private void hold() throws InterruptedException {
        letTrafficFlow();
        Thread.sleep(random.nextInt(3) == 0 ? 6L * pauseMillis : 0);
    }

    private void kill(List<Node> victims) throws InterruptedException {
        killAtOnce(victims);
        hold();
        victims.forEach(Node::start);
    }

    private void killMajority(List<Node> victims) throws InterruptedException {
        killAtOnce(victims);
        watchMinority(others(victims));
        recorder.add(new Event.Healing());
        victims.forEach(Node::start);
    }

    private void pause(List<Node> victims) throws InterruptedException {
        victims.forEach(Node::pause);
        hold();
        victims.forEach(Node::resume);
    }

    private void cutOff(List<Node> minority, BiConsumer<Node, Node> cut) throws InterruptedException {
        cutBetween(minority, others(minority), cut);
        watchMinority(minority);
        hold();
        heal();
    }

    /** For a cut after which every node may still hear from the leader, so that no node is expected to be silent. */
    private void hamper(List<Node> some, List<Node> others, BiConsumer<Node, Node> cut) throws InterruptedException {
        cutBetween(some, others, cut);
        hold();
        heal();
    }

    private void wipe(List<Node> victims) throws IOException, InterruptedException {
        killAtOnce(victims);
        for (Node victim : victims) {
            victim.wipe();
            victim.start();
        }
        cluster.awaitWhole();
        makeLeader(victims.get(0));
    }

    private void wipeWitness(List<Node> informed, Node witness) throws IOException, InterruptedException {
        cutBetween(informed, others(informed), this::sever);
        letTrafficFlow();
        killAtOnce(informed);
        network.resetConnections();
        network.heal();
        witness.wipe();
        witness.start();
        List<Node> dead =
                informed.stream().filter(node -> !node.equals(witness)).toList();
        watchMinority(others(dead));
        Thread.sleep(ELECTIONS_MILLIS);
        recorder.add(new Event.Healing());
        dead.forEach(Node::start);
    }

    private void killOneAfterAnother(List<Node> nodes) throws InterruptedException {
        for (int kills = 0; kills < 2 * nodes.size(); kills++) {
            Node victim = nodes.get(kills == 0 ? 0 : random.nextInt(nodes.size()));
            killAtOnce(List.of(victim));
            victim.start();
            Thread.sleep(random.nextInt(ELECTIONS_MILLIS));
        }
    }

    private void restartInTurn(List<Node> nodes) throws InterruptedException {
        for (Node node : nodes) {
            cluster.stop(node);
            node.start();
            cluster.awaitWhole();
        }
    }

    private void makeLeader(Node node) throws InterruptedException {
        cluster.await("node " + node + " leads", () -> {
            boolean leads = node.api.cluster().path("leader").asText().equals(node.name);
            if (!leads) {
                node.api.askForLeader(node.name);
            }
            return leads;
        });
    }

    private void watchMinority(List<Node> minority) throws InterruptedException {
        recorder.add(new Event.CutOff(minority.stream().map(node -> node.name).collect(toSet())));
        for (Node node : minority) {
            cluster.await("node " + node + ", in a minority, says that it is not ready", node.api::saysNotReady);
        }
    }

    private void heal() {
        recorder.add(new Event.Healing());
        network.heal();
    }

    private void sever(Node one, Node other) {
        network.silence(one, other);
        network.silence(other, one);
    }

    private static void cutBetween(List<Node> some, List<Node> others, BiConsumer<Node, Node> cut) {
        some.forEach(one -> others.forEach(other -> cut.accept(one, other)));
    }

    private static void killAtOnce(List<Node> victims) {
        victims.forEach(Node::kill);
        victims.forEach(Node::awaitEnd);
    }

    private List<Node> leaderFirst(Node leader) {
        List<Node> ranked = new ArrayList<>(others(List.of(leader)));
        Collections.shuffle(ranked, random);
        ranked.add(0, leader);
        return ranked;
    }

    private List<Node> others(List<Node> some) {
        return cluster.nodes().stream().filter(node -> !some.contains(node)).toList();
    }
}
