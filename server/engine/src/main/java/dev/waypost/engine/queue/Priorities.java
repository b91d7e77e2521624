package dev.waypost.engine.queue;

import dev.waypost.engine.field.Arguments;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which priority level a message enters, and which level is delivered from next. With {@code x-max-priority}, the
 * highest level always goes first. A quorum queue without that argument has RabbitMQ's two levels, where every third
 * delivery is the oldest message.
 */
public record Priorities(int highest, boolean twoLevels) {
    private static final String MAX = "x-max-priority";
    private static final int MAX_HIGHEST = 255;
    private static final int HIGH_LEVEL = 5;
    private static final int TURNS_IN_A_CYCLE = 3;

    static Priorities of(Arguments arguments, boolean quorum) {
        if (quorum && !arguments.has(MAX)) {
            return new Priorities(HIGH_LEVEL, true);
        }
        long highest = arguments.number(MAX, 0, Long.MAX_VALUE, 0);
        if (highest > MAX_HIGHEST) {
            arguments.invalid(
                    MAX,
                    "{max_value_exceeded," + highest + "}",
                    "it must be at most %d, not %d".formatted(MAX_HIGHEST, highest));
        }
        return new Priorities((int) Math.min(highest, MAX_HIGHEST), false);
    }

    public int laneFor(int priority) {
        return twoLevels && priority < HIGH_LEVEL ? 0 : Math.min(priority, highest);
    }

    /**
     * The next ready message. Null if there is none, or while an index entry that decides it is being read from disk.
     *
     * @param levels highest priority first
     * @param turn how many messages have left the levels' ready indexes so far
     */
    @Nullable
    Place head(List<Lane> lanes, long turn) {
        boolean oldestGoes = twoLevels && turn % TURNS_IN_A_CYCLE == TURNS_IN_A_CYCLE - 1;
        Place oldest = null;
        for (int i = 0; i < lanes.size(); i++) {
            if (lanes.get(i).hasReady()) {
                Place head = lanes.get(i).head();
                if (head == null || !oldestGoes) {
                    return head;
                }
                oldest = oldest == null
                                || head.entry().address() < oldest.entry().address()
                        ? head
                        : oldest;
            }
        }
        return oldest;
    }
}
