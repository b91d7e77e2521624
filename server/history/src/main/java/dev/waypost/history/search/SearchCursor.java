package dev.waypost.history.search;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where the search of one shard continues: below a position in history, or below an address among the live messages.
 */
public record SearchCursor(boolean amongLive, long below) {
    public static final SearchCursor START = new SearchCursor(false, Long.MAX_VALUE);

    private static final Pattern TEXT = Pattern.compile("[hl]\\d{1,19}");

    /** Null if the text is not a cursor. */
    static @Nullable SearchCursor parse(String text) {
        boolean wellFormed = TEXT.matcher(text).matches() && Long.parseUnsignedLong(text.substring(1)) >= 0;
        return wellFormed ? new SearchCursor(text.charAt(0) == 'l', Long.parseLong(text.substring(1))) : null;
    }

    @Override
    public String toString() {
        return (amongLive ? "l" : "h") + below;
    }
}
