package dev.waypost.engine.api.argument;

import dev.waypost.engine.api.message.ArgumentReader;

/**
 * Which priority level a message enters, and which level is delivered from next. With {@code x-max-priority}, the
 * highest level always goes first. A quorum queue without that argument has RabbitMQ's two levels, where every third
 * delivery is the oldest message.
 */
public record PriorityScheme(int highest, boolean twoLevels) {
    private static final String MAX = "x-max-priority";
    private static final int MAX_HIGHEST = 255;
    private static final int HIGH_LEVEL = 5;
    private static final int TURNS_IN_A_CYCLE = 3;

    static PriorityScheme of(ArgumentReader arguments, boolean quorum) {
        if (quorum && !arguments.has(MAX)) {
            return new PriorityScheme(HIGH_LEVEL, true);
        }
        long highest = arguments.number(MAX, 0, Long.MAX_VALUE, 0);
        if (highest > MAX_HIGHEST) {
            arguments.invalid(
                    MAX,
                    "{max_value_exceeded," + highest + "}",
                    "it must be at most %d, not %d".formatted(MAX_HIGHEST, highest));
        }
        return new PriorityScheme((int) Math.min(highest, MAX_HIGHEST), false);
    }

    public int levelFor(int priority) {
        return twoLevels && priority < HIGH_LEVEL ? 0 : Math.min(priority, highest);
    }

    /** Whether the next delivery is the oldest message, whatever its level. */
    public boolean oldestGoesAfter(long deliveries) {
        return twoLevels && deliveries % TURNS_IN_A_CYCLE == TURNS_IN_A_CYCLE - 1;
    }
}
