package dev.waypost.engine.api.message;

import java.util.regex.Pattern;

/** Escapes users' text so that it is safe in a line of the log. */
public final class LogText {
    private static final int MAX_BYTES = 2000;
    private static final Pattern UNSAFE = Pattern.compile("[\\p{C}\\p{Zl}\\p{Zp}\\\\]");

    private LogText() {}

    /** Truncates the text, and escapes every character that could end the line or control a terminal. */
    public static String escape(String text) {
        return UNSAFE.matcher(WireStrings.truncate(text, MAX_BYTES))
                .replaceAll(found -> "\\\\u%04x".formatted(found.group().codePointAt(0)));
    }

    /** The same in quotes, which the text cannot end. */
    public static String quote(String text) {
        return '"' + escape(text).replace("\"", "\\\"") + '"';
    }
}
