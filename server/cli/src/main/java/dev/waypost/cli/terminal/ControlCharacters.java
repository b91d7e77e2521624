package dev.waypost.cli.terminal;

import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Escapes the characters that would move a terminal's cursor, change its colours or reverse a line's direction. */
final class ControlCharacters {
    private static final Pattern UNSAFE =
            Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\u061c\\u200e\\u200f\\u202a-\\u202e\\u2066-\\u2069]");
    private static final Pattern UNSAFE_IN_BLOCK = Pattern.compile("(?![\\n\\t]|\\r\\n)" + UNSAFE.pattern());

    private ControlCharacters() {}

    static String escapeLine(String text) {
        return escape(UNSAFE, text);
    }

    /** Leaves line ends and tabs as they are. */
    static String escapeBlock(String text) {
        return escape(UNSAFE_IN_BLOCK, text);
    }

    private static String escape(Pattern unsafe, String text) {
        return unsafe.matcher(text)
                .replaceAll(
                        match -> Matcher.quoteReplacement(escapeOf(match.group().charAt(0))));
    }

    private static String escapeOf(char character) {
        return switch (character) {
            case '\n' -> "\\n";
            case '\r' -> "\\r";
            case '\t' -> "\\t";
            default -> "\\u" + HexFormat.of().toHexDigits(character);
        };
    }
}
