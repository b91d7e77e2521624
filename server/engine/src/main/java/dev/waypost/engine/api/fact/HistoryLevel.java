package dev.waypost.engine.api.fact;

import dev.waypost.engine.api.message.ArgumentReader;
import java.util.Map;
import java.util.function.IntFunction;

/** The argument {@code x-history}: what history shows of a message that has left its queue. Strictest last. */
public enum HistoryLevel {
    FULL(1),
    /** Everything except the body. */
    EVENTS(2),
    NONE(3);

    public static final String ARGUMENT = "x-history";

    private static final Map<String, HistoryLevel> BY_WORD = Map.of("full", FULL, "events", EVENTS, "none", NONE);
    private static final IntFunction<HistoryLevel> BY_CODE = EnumCodes.lookUp(values(), HistoryLevel::code);

    private final int code;

    HistoryLevel(int code) {
        this.code = code;
    }

    public static HistoryLevel of(ArgumentReader arguments) {
        return arguments.choice(ARGUMENT, BY_WORD, FULL, word -> "expected full, events or none");
    }

    public HistoryLevel orStricter(HistoryLevel other) {
        return compareTo(other) >= 0 ? this : other;
    }

    static HistoryLevel ofCode(int code) {
        return BY_CODE.apply(code);
    }

    int code() {
        return code;
    }
}
