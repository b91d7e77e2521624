package dev.waypost.bus.internal.input;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Escapes control characters in another publisher's text, so that the text cannot forge a line of the log. */
public final class LogSafe {
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]");

    private LogSafe() {}

    /** With each control character written as a Unicode escape. */
    public static String text(String text) {
        return CONTROL.matcher(text)
                .replaceAll(found -> "\\\\u%04x".formatted((int) found.group().charAt(0)));
    }

    /** The error itself, or a stand-in if a text in it has a control character, as one that quotes a payload can. */
    public static Throwable error(Throwable error) {
        var chain = ErrorChain.causes(error);
        if (chain.stream().noneMatch(cause -> CONTROL.matcher(cause.toString()).find())) {
            return error;
        }
        Throwable standIn = new Escaped(chain.get(chain.size() - 1), null);
        for (int i = chain.size() - 2; i >= 0; i--) {
            standIn = new Escaped(chain.get(i), standIn);
        }
        return standIn;
    }

    private static final class Escaped extends Exception {
        Escaped(Throwable original, @Nullable Throwable cause) {
            super(text(original.toString()), cause);
            setStackTrace(original.getStackTrace());
        }
    }
}
