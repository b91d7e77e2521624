package dev.waypost.bus.internal.input;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** An exception together with its causes. */
public final class ErrorChain {
    private static final int MAX_CAUSES = 20;
    private static final int MAX_TEXT_LENGTH = 2000;

    private ErrorChain() {}

    /** The error and its causes. Their number is limited, since causes can form a cycle. */
    public static List<Throwable> causes(Throwable error) {
        return Stream.iterate(error, Objects::nonNull, Throwable::getCause)
                .limit(MAX_CAUSES)
                .distinct()
                .toList();
    }

    /** The error's text, followed by the causes that the text does not already quote. */
    public static String describe(Throwable error) {
        var text = new StringBuilder(error.toString());
        for (var cause : causes(error)) {
            if (text.indexOf(Objects.requireNonNullElse(cause.getMessage(), cause.toString())) < 0) {
                text.append("; caused by ").append(cause);
            }
        }
        return text.substring(0, Math.min(text.length(), MAX_TEXT_LENGTH));
    }
}
