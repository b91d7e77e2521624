package dev.waypost.engine.api.argument;

import dev.waypost.engine.api.message.ArgumentReader;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How long a delivery may stay unacked, and what happens then, as set by a queue's or a consumer's arguments.
 *
 * @param millis {@link #NOT_GIVEN} if the arguments name no time
 * @param action null if the arguments name none
 */
public record ConsumerTimeout(long millis, @Nullable Action action) {
    static final String MILLIS = "x-consumer-timeout";
    static final String ACTION = "x-timeout-action";
    static final long NOT_GIVEN = 0;

    private static final Map<String, Action> ACTIONS = Map.of("close", Action.CLOSE, "cancel", Action.CANCEL);

    public static ConsumerTimeout of(ArgumentReader arguments) {
        Action action = arguments.choice(ACTION, ACTIONS, Action.CLOSE, word -> "expected close or cancel");
        return new ConsumerTimeout(
                arguments.number(MILLIS, 1, ArgumentReader.MAX_MILLIS, NOT_GIVEN),
                arguments.has(ACTION) ? action : null);
    }

    public long millisOr(long otherwise) {
        return millis != NOT_GIVEN ? millis : otherwise;
    }

    public Action actionOr(Action otherwise) {
        return action != null ? action : otherwise;
    }

    public enum Action {
        /** Closes the channel with 406, which every client library notices. */
        CLOSE,
        /** Cancels only the slow consumer. */
        CANCEL
    }
}
