package dev.waypost.cli.terminal;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** Shows progress on standard error: on a terminal as one rewritten line, otherwise as a line every few seconds. */
public final class ProgressLine implements AutoCloseable {
    private static final Duration FIRST_AFTER = Duration.ofSeconds(1);
    private static final Duration INTERACTIVE_INTERVAL = Duration.ofMillis(200);
    private static final Duration LOG_INTERVAL = Duration.ofSeconds(5);

    private final PrintWriter err;
    private final boolean interactive;
    private final LongSupplier nanos;
    private long dueAtNanos;
    private int shownLength;

    ProgressLine(PrintWriter err, boolean interactive, LongSupplier nanos) {
        this.err = err;
        this.interactive = interactive;
        this.nanos = nanos;
        this.dueAtNanos = nanos.getAsLong() + FIRST_AFTER.toNanos();
    }

    /** Cheap enough to call for each item. */
    public void update(Supplier<String> state) {
        if (nanos.getAsLong() - dueAtNanos < 0) {
            return;
        }
        dueAtNanos = nanos.getAsLong() + (interactive ? INTERACTIVE_INTERVAL : LOG_INTERVAL).toNanos();
        String line = ControlCharacters.escapeLine(state.get());
        if (interactive) {
            close();
            err.print(line);
            shownLength = line.length();
        } else {
            err.println(line);
        }
        err.flush();
    }

    /** Wipes the line. */
    @Override
    public void close() {
        if (shownLength > 0) {
            err.print("\r" + " ".repeat(shownLength) + "\r");
            err.flush();
            shownLength = 0;
        }
    }
}
