package dev.waypost.engine.field;

import java.util.regex.Pattern;

/** Escapes users' text so that it is safe in a line of the log. */
public final class Printable {
    private static final int MAX_BYTES = 2000;
    private static final Pattern UNSAFE = Pattern.compile("[\\p{C}\\p{Zl}\\p{Zp}\\\\]");

    private Printable() {}

    /** Truncates the text, and escapes every character that could end the line or control a terminal. */
    public static String of(String text) {
        return UNSAFE.matcher(Wire.cut(text, MAX_BYTES))
                .replaceAll(found -> "\\\\u%04x".formatted(found.group().codePointAt(0)));
    }

    /** The same in quotes, which the text cannot end. */
    public static String quote(String text) {
        return '"' + of(text).replace("\"", "\\\"") + '"';
    }
}
