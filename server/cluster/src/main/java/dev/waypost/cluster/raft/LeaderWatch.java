package dev.waypost.cluster.raft;

import dev.waypost.cluster.log.Members;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A follower's view of the leader, and the quick way to the next one. A node that loses its leader, to a closed link,
 * to silence or to a resignation, tells the others how far its log reaches. Once a majority has said so, the node with
 * the longest log stands for election at once, and alone. That only decides who stands and when: the election is
 * Raft's. Thread-safe.
 */
final class LeaderWatch {
    private static final int REPORT_EVERY_TICKS = 2;
    private static final int REPORT_VALID_TICKS = 5;

    /** Only the longest log can win. Of equal ones, a node that is ready goes first, and then the first name. */
    private static final Comparator<Report> BEST_LAST = Comparator.comparingLong(Report::lastTerm)
            .thenComparingLong(Report::lastIndex)
            .thenComparing(Report::isReady)
            .thenComparing(Report::node, Comparator.reverseOrder());

    private final String self;
    private final Host host;
    private final Map<String, Received> reports = new HashMap<>();

    private volatile @Nullable String leader;
    private @Nullable Report sent;
    private long term;
    private long resignedTerm;
    private long ticks;
    private int silentTicks;
    private long majoritySinceTick = Long.MAX_VALUE;

    /** A node has no leader in a term, and its log ends with that entry. It is ready if its broker is. */
    record Report(String node, long term, long lastTerm, long lastIndex, boolean isReady) {}

    private record Received(Report report, long atTick) {}

    /** No method blocks. */
    interface Host {
        long currentTerm();

        Members members();

        /** Null if this node should not stand now: it leads, or its disk is slow, or it is busy with an election. */
        @Nullable
        Report report();

        void broadcast(Report report);

        void standForElection(long term);

        void onLeaderChanged();
    }

    LeaderWatch(String self, Host host) {
        this.self = self;
        this.host = host;
    }

    @Nullable
    String leader() {
        return leader;
    }

    synchronized void onHeard(String from, long inTerm) {
        if (inTerm >= Math.max(term, host.currentTerm()) && inTerm > resignedTerm) {
            term = inTerm;
            startWaiting();
            setLeader(from);
        }
    }

    synchronized void onLinkClosed(String from) {
        if (from.equals(leader)) {
            silentTicks = RaftTiming.LEADER_SILENCE_TICKS;
            report();
        }
    }

    synchronized void onResigned(String from, long inTerm) {
        resignedTerm = Math.max(resignedTerm, inTerm);
        if (inTerm == term) {
            onLinkClosed(from);
        }
    }

    synchronized void onReport(Report report) {
        reports.put(report.node(), new Received(report, ticks));
        standIfBest();
    }

    synchronized void tick(boolean leads) {
        ticks++;
        reports.values().removeIf(received -> ticks - received.atTick() > REPORT_VALID_TICKS);
        long current = host.currentTerm();
        if (leads || current > term) {
            // An election is under way, or this node has won it.
            term = Math.max(term, current);
            startWaiting();
            setLeader(null);
        } else if (++silentTicks >= RaftTiming.LEADER_SILENCE_TICKS
                && (sent == null || ticks % REPORT_EVERY_TICKS == 0)) {
            report();
        } else {
            standIfBest();
        }
    }

    private void startWaiting() {
        silentTicks = 0;
        sent = null;
        majoritySinceTick = Long.MAX_VALUE;
    }

    private void report() {
        setLeader(null);
        Report own = host.report();
        sent = own == null || own.term() != term ? null : own;
        if (sent != null) {
            host.broadcast(sent);
            standIfBest();
        }
    }

    private void standIfBest() {
        Report own = sent;
        if (own == null) {
            return;
        }
        Members members = host.members();
        Map<String, Report> valid = new HashMap<>(Map.of(self, own));
        reports.forEach((node, received) -> {
            if (members.include(node) && received.report().term() >= own.term()) {
                valid.put(node, received.report());
            }
        });
        if (!members.isMajority(valid::containsKey)) {
            majoritySinceTick = Long.MAX_VALUE;
            return;
        }
        // The lost leader will not report. Another node that has not done so yet gets a moment, as it may be the best.
        majoritySinceTick = Math.min(majoritySinceTick, ticks);
        boolean hasWaited = valid.size() >= members.current().size() - 1 || ticks > majoritySinceTick;
        if (hasWaited && Collections.max(valid.values(), BEST_LAST).equals(own)) {
            startWaiting();
            host.standForElection(own.term());
        }
    }

    private void setLeader(@Nullable String known) {
        if (!Objects.equals(leader, known)) {
            leader = known;
            host.onLeaderChanged();
        }
    }
}
