package dev.waypost.http.webhook;

import dev.waypost.engine.field.Printable;
import dev.waypost.engine.webhook.Webhook;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** How a webhook has fared since the broker started. Any thread may read it; the log hears only of changes. */
public final class Report {
    private static final Logger LOG = LoggerFactory.getLogger(Report.class);
    /** After so many in a row the receiver seems down. */
    private static final int FAILURES_WHEN_DOWN = 10;

    private final String label;
    private @Nullable String problem;
    private @Nullable String lastError;
    private long requests;
    private long failures;
    private long failuresInARow;

    Report(Webhook webhook) {
        label = Printable.quote(webhook.toString());
    }

    /** Why it is not consuming; null if it is. */
    public synchronized @Nullable String problem() {
        return problem;
    }

    public synchronized long requests() {
        return requests;
    }

    public synchronized long failures() {
        return failures;
    }

    public synchronized @Nullable String lastError() {
        return lastError;
    }

    public synchronized String state() {
        if (problem != null) {
            return "stopped";
        }
        return failuresInARow > 0 ? "failing" : "running";
    }

    synchronized boolean seemsDown() {
        return failuresInARow >= FAILURES_WHEN_DOWN;
    }

    synchronized void started() {
        if (problem != null) {
            LOG.info("{} runs again", label);
        }
        problem = null;
    }

    synchronized void stopped(String reason) {
        if (!reason.equals(problem)) {
            LOG.warn("{} is stopped: {}", label, Printable.quote(reason));
        }
        problem = reason;
    }

    synchronized void succeeded() {
        if (seemsDown()) {
            LOG.info("{} succeeds again", label);
        }
        requests++;
        failuresInARow = 0;
    }

    synchronized void failed(String error) {
        requests++;
        failures++;
        failuresInARow++;
        lastError = error;
        if (failuresInARow == FAILURES_WHEN_DOWN) {
            LOG.warn("{} keeps failing, and slows down: {}", label, Printable.quote(error));
        }
    }
}
