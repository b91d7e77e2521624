package dev.waypost.http.webhook;

import dev.waypost.engine.api.definition.Webhook;
import dev.waypost.engine.api.message.LogText;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A webhook's state and counters since it was last corrected or the broker started. Thread-safe. Logs only changes. */
public final class WebhookStatus {
    private static final Logger LOG = LoggerFactory.getLogger(WebhookStatus.class);
    private final Webhook webhook;
    private final String label;
    private final WebhookBackoff backoff = new WebhookBackoff();
    private boolean disabled;
    private @Nullable String problem;
    private @Nullable String lastError;
    private long requests;
    private long failures;

    WebhookStatus(Webhook webhook) {
        this.webhook = webhook;
        label = LogText.quote(webhook.toString());
    }

    public WebhookSupervisor.Id id() {
        return WebhookSupervisor.Id.of(webhook);
    }

    /** Why the webhook is not consuming; null if it is. */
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
            return disabled ? "disabled" : "stopped";
        }
        return backoff.failuresInARow() > 0 ? "failing" : "running";
    }

    /** False once an operator has changed the URL, the secret or the queue, or has enabled the webhook again. */
    synchronized boolean stillAppliesTo(Webhook definition) {
        return webhook.url().equals(definition.url())
                && webhook.secret().equals(definition.secret())
                && webhook.queue().equals(definition.queue())
                && (!disabled || definition.disabled());
    }

    /** How long until the next request may start. */
    synchronized long pauseMillis() {
        return backoff.remainingMillis(monotonicMillis());
    }

    synchronized void disabled() {
        disabled = true;
        stopped("its receiver answered 410 Gone");
    }

    synchronized void started() {
        if (problem != null) {
            LOG.info("{} runs again", label);
        }
        problem = null;
    }

    synchronized void stopped(String reason) {
        if (!reason.equals(problem)) {
            LOG.warn("{} is stopped: {}", label, LogText.quote(reason));
        }
        problem = reason;
    }

    synchronized void succeeded() {
        if (backoff.failuresInARow() >= WebhookBackoff.FAILURES_WHEN_DOWN) {
            LOG.info("{} succeeds again", label);
        }
        requests++;
        backoff.succeeded();
    }

    synchronized void failed(WebhookFailure failure) {
        requests++;
        failures++;
        lastError = failure.text();
        backoff.failed(failure, monotonicMillis());
        if (backoff.failuresInARow() == WebhookBackoff.FAILURES_WHEN_DOWN) {
            LOG.warn("{} keeps failing, and slows down: {}", label, LogText.quote(failure.text()));
        }
    }

    private static long monotonicMillis() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }
}
