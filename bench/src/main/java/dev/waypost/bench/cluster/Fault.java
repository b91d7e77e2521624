package dev.waypost.bench.cluster;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/** A fault to inject. With five nodes, a fault that names a leader or a follower also hits another follower. */
enum Fault {
    KILL_LEADER,
    KILL_FOLLOWER,
    /** Only the leader survives. */
    KILL_MAJORITY,
    KILL_ALL,
    PAUSE_LEADER,
    PAUSE_FOLLOWER,
    ISOLATE_LEADER,
    ISOLATE_FOLLOWER,
    /** The node receives from the others, but nothing that it sends arrives. */
    MUTE_LEADER,
    MUTE_FOLLOWER,
    /** The node's bytes reach the others, but it receives nothing. */
    DEAFEN_LEADER,
    DEAFEN_FOLLOWER,
    /** The leader accepts connections, but cannot open any. */
    FIREWALL_LEADER,
    /** The leader and a follower cannot reach each other, but both reach the rest. */
    CUT_ONE_LINK,
    RESET_CONNECTIONS,
    /** The node restarts with an empty disk and is made the leader, so that clients depend on its fetched snapshot. */
    WIPE_LEADER,
    WIPE_FOLLOWER,
    /** Only a wiped node and the nodes that missed the latest messages are left running. They must elect no leader. */
    WIPE_WITNESS,
    /** Nodes of any role are killed one after the other, without waiting for the last to recover. */
    KILL_SPREE,
    /** By SIGTERM, the leader first. */
    ROLLING_RESTART,
    TRANSFER;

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

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
