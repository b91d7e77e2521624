package dev.waypost.http.forward;

import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** The node that was asked does not lead, cannot be reached, or stopped leading before it had answered. */
@SuppressWarnings("StaticAssignmentOfThrowable") // They have no stack trace, cause or other state.
final class NoLeaderException extends RuntimeException {
    static final NoLeaderException BEFORE_START = new NoLeaderException();
    static final NoLeaderException AFTER_START = new NoLeaderException();

    private NoLeaderException() {
        super("the leader is lost", null, false, false);
    }

    /** Null for any other failure. */
    static @Nullable NoLeaderException in(Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        return cause instanceof NoLeaderException lost ? lost : null;
    }

    /** Whether the request may have taken effect. */
    boolean mayHaveRun() {
        return this == AFTER_START;
    }
}
