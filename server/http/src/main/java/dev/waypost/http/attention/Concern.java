package dev.waypost.http.attention;

import java.util.Comparator;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One thing that needs attention.
 *
 * @param host null if it concerns the whole broker
 * @param name of the queue, exchange, webhook or node, if it is about one
 * @param messages how many it holds up or has lost
 * @param alarmId if it is an alarm
 */
record Concern(
        Kind kind,
        @Nullable String host,
        @Nullable String name,
        long messages,
        String text,
        @Nullable Long alarmId) {
    /** The order of harm. Names only keep it steady from one answer to the next. */
    static final Comparator<Concern> WORST_FIRST = Comparator.comparing((Concern concern) -> concern.kind().tier)
            .thenComparing(Concern::messages, Comparator.reverseOrder())
            .thenComparing(Concern::kind)
            .thenComparing(concern -> Objects.toString(concern.host(), ""))
            .thenComparing(concern -> Objects.toString(concern.name(), ""));

    Concern(Kind kind, @Nullable String host, @Nullable String name, long messages, String text) {
        this(kind, host, name, messages, text, null);
    }

    /** What is at stake, the gravest first. */
    enum Tier {
        SERVICE,
        DATA,
        REDUNDANCY,
        MESSAGES,
        /** It has stopped, but is still worth a look. */
        PAST
    }

    enum Kind {
        LOW_DISK(Tier.SERVICE),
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

        String label() {
            return name().toLowerCase(Locale.ROOT);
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
