package dev.waypost.engine.storage;

import dev.waypost.engine.api.fact.EnumCodes;
import java.util.function.IntFunction;

/** The kinds of paged list, with the codes that they are stored under. */
public enum ListFamily {
    DELAY_TIMERS(1),
    RETRY_TIMERS(2),
    EXPIRY_TIMERS(3),
    RETRIES_DUE(4),
    BLOCKED_BY_KEY(5),
    SEEN_IDS(6),
    CANCELLED_IDS(7),
    DECISIONS(8),
    EXPIRIES_DUE(9),
    OUTBOX(10);

    private static final IntFunction<ListFamily> BY_CODE = EnumCodes.lookUp(values(), family -> family.code);

    private final int code;

    ListFamily(int code) {
        this.code = code;
    }

    static ListFamily of(int code) {
        return BY_CODE.apply(code);
    }

    int code() {
        return code;
    }
}
