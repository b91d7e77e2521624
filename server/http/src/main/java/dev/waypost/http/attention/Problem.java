package dev.waypost.http.attention;

import java.util.Comparator;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A problem that needs an operator's attention.
 *
 * @param host null if the problem is the whole broker's
 * @param name of the queue, exchange, webhook or node that has the problem
 * @param messages how many messages the problem holds up or has lost
 * @param alarmId null unless the problem is an alarm
 */
record Problem(
        Kind kind,
        @Nullable String host,
        @Nullable String name,
        long messages,
        String text,
        @Nullable Long alarmId) {
    /** The names only keep the order stable between two requests. */
    static final Comparator<Problem> WORST_FIRST = Comparator.comparing((Problem problem) -> problem.kind().tier)
            .thenComparing(Problem::messages, Comparator.reverseOrder())
            .thenComparing(Problem::kind)
            .thenComparing(problem -> Objects.toString(problem.host(), ""))
            .thenComparing(problem -> Objects.toString(problem.name(), ""));

    Problem(Kind kind, @Nullable String host, @Nullable String name, long messages, String text) {
        this(kind, host, name, messages, text, null);
    }

    /** What a problem puts at risk, the most serious first. */
    enum Tier {
        SERVICE,
        DATA,
        REDUNDANCY,
        MESSAGES,
        /** The problem is over, but still worth a look. */
        PAST
    }

    enum Kind {
        LOW_DISK(Tier.SERVICE),
        LOW_MEMORY(Tier.SERVICE),
        QUORUM_CRITICAL(Tier.SERVICE),
        ALARM(Tier.DATA),
        NODE_UNREACHABLE(Tier.REDUNDANCY),
        WEBHOOK(Tier.MESSAGES),
        NO_CONSUMER(Tier.MESSAGES),
        STUCK_KEYS(Tier.MESSAGES),
        GROWING(Tier.MESSAGES),
        BEHIND(Tier.MESSAGES),
        UNDECIDED(Tier.MESSAGES),
        DEAD_LETTERS(Tier.MESSAGES),
        UNROUTABLE(Tier.MESSAGES),
        UNROUTABLE_EARLIER(Tier.PAST);

        private final Tier tier;

        Kind(Tier tier) {
            this.tier = tier;
        }

        String severity() {
            return switch (tier) {
                case SERVICE, DATA -> "critical";
                case REDUNDANCY, MESSAGES -> "warning";
                case PAST -> "info";
            };
        }
    }
}
