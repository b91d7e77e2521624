package dev.waypost.cluster.raft;

import java.time.Duration;

/**
 * The times that decide who leads. Silence is counted in ticks of a timer that does not catch up, so a machine that
 * stalls as a whole counts little of it.
 */
final class RaftTiming {
    static final Duration TICK = Duration.ofMillis(100);

    /** After this much silence, followers look for a new leader. */
    static final int LEADER_SILENCE_TICKS = 10;

    /** After this long without answers from a majority, a leader resigns. */
    static final int UNBACKED_TICKS = 11;

    /** After this long without the answers that it waits for, a link is replaced. */
    static final int LINK_SILENCE_TICKS = 30;

    static final Duration SLOW_WRITE = Duration.ofMillis(200);

    /** The library's own timeout, which matters only if the followers fail to agree on a candidate. */
    static final int ELECTION_TIMEOUT_MILLIS = 2000;

    static final int HEARTBEAT_MILLIS = 200;

    private RaftTiming() {}
}
