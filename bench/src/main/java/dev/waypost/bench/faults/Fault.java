package dev.waypost.bench.faults;

import dev.waypost.bench.cluster.NodeProcess;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/** A fault to inject, and whom it hits. The clients of every other node must keep all that they have. */
enum Fault {
    KILL_LEADER(Victims.LEADER),
    KILL_FOLLOWER(Victims.FOLLOWER),
    /** Only the leader's side runs on, as a minority. */
    KILL_MAJORITY(Victims.ALL),
    KILL_ALL(Victims.ALL),
    /** Nodes of any role are killed one after the other, without waiting for the last to recover. */
    KILL_SPREE(Victims.ALL),
    /** By SIGTERM. */
    STOP_LEADER(Victims.LEADER),
    /** By SIGTERM, the leader first. */
    ROLLING_RESTART(Victims.ALL),
    TRANSFER(Victims.NONE),
    PAUSE_LEADER(Victims.LEADER),
    PAUSE_FOLLOWER(Victims.FOLLOWER),
    ISOLATE_LEADER(Victims.LEADER),
    ISOLATE_FOLLOWER(Victims.FOLLOWER),
    /** The node receives from the others, but nothing that it sends arrives. */
    MUTE_LEADER(Victims.LEADER),
    MUTE_FOLLOWER(Victims.FOLLOWER),
    /** The node's bytes reach the others, but it receives nothing. */
    DEAFEN_LEADER(Victims.LEADER),
    DEAFEN_FOLLOWER(Victims.FOLLOWER),
    /** The leader accepts connections, but cannot open any. */
    FIREWALL_LEADER(Victims.LEADER),
    /** The leader and a follower cannot reach each other, but both reach the rest. */
    CUT_ONE_LINK(Victims.FOLLOWER),
    /** The same, for the bytes from the leader only. */
    CUT_FROM_LEADER(Victims.FOLLOWER),
    CUT_TO_LEADER(Victims.FOLLOWER),
    RESET_CONNECTIONS(Victims.NONE),
    /** No sync returns, and half of the time no write either. */
    HANG_LEADER_DISK(Victims.LEADER),
    HANG_FOLLOWER_DISK(Victims.FOLLOWER),
    /** Each sync takes seconds. */
    CRAWL_LEADER_DISK(Victims.LEADER),
    CRAWL_FOLLOWER_DISK(Victims.FOLLOWER),
    /** Each sync takes a tenth of a second. */
    SLOW_ALL_DISKS(Victims.NONE),
    /** The node restarts with an empty disk and is made the leader, so that clients depend on its fetched snapshot. */
    WIPE_LEADER(Victims.LEADER),
    WIPE_FOLLOWER(Victims.FOLLOWER),
    /** Only a wiped node and the nodes that missed the latest messages are left running. They must elect no leader. */
    WIPE_WITNESS(Victims.ALL);

    /**
     * As many nodes as the cluster can spare: with five, a fault of a leader or a follower hits another follower too.
     */
    private enum Victims {
        NONE,
        LEADER,
        FOLLOWER,
        ALL
    }

    private final Victims victims;

    Fault(Victims victims) {
        this.victims = victims;
    }

    /** Draws from one shuffled deck after another, so that no kind comes twice before all have come. */
    static List<Fault> deal(List<Fault> kinds, int count, Random random) {
        List<Fault> dealt = new ArrayList<>();
        while (dealt.size() < count) {
            List<Fault> deck = new ArrayList<>(kinds);
            Collections.shuffle(deck, random);
            dealt.addAll(deck);
        }
        return dealt.subList(0, count);
    }

    List<NodeProcess> victimsAmong(List<NodeProcess> leaderFirst) {
        int spare = leaderFirst.size() / 2;
        return switch (victims) {
            case NONE -> List.of();
            case LEADER -> leaderFirst.subList(0, spare);
            case FOLLOWER -> leaderFirst.subList(1, 1 + spare);
            case ALL -> leaderFirst;
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
