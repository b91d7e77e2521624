package dev.waypost;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;

/** Checks the range of a setting's value. Each error message begins with the setting's name. */
final class SettingBounds {
    private static final int MAX_NAME_BYTES = 255;

    private SettingBounds() {}

    static long within(String setting, long value, long min, long max) {
        if (value < min || value > max) {
            throw new IllegalArgumentException("%s must be from %d to %d, not %d".formatted(setting, min, max, value));
        }
        return value;
    }

    static Duration within(String setting, Duration value, Duration min, Duration max) {
        if (value.compareTo(min) < 0 || value.compareTo(max) > 0) {
            throw new IllegalArgumentException(
                    "%s must be from %d ms to %d d".formatted(setting, min.toMillis(), max.toDays()));
        }
        return value;
    }

    static int port(String setting, int port) {
        return (int) within(setting, port, 0, 65_535);
    }

    static int positive(String setting, int count) {
        return (int) within(setting, count, 1, Integer.MAX_VALUE);
    }

    static String name(String setting, String name) {
        within("the length of " + setting + " in bytes", name.getBytes(UTF_8).length, 1, MAX_NAME_BYTES);
        return name;
    }
}
