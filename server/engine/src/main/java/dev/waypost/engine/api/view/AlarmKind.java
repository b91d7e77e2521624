package dev.waypost.engine.api.view;

import java.util.Locale;

/** What an alarm is about. Alarms are not stored, so the kinds need no stable codes. */
public enum AlarmKind {
    DAMAGED_MESSAGE,
    DAMAGED_INDEX,
    DAMAGED_FILE,
    DEAD_LETTER_LOOP,
    UNROUTABLE_DEAD_LETTER,
    UNROUTABLE_DUE_MESSAGE,
    MEMORY_BUDGET,
    LOW_DISK,
    LOW_MEMORY,
    CHANGED_PATTERN;

    /** The name in the HTTP API and in metrics. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
