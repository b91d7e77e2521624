package dev.waypost.bus.internal.store.outbox;

import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.SendOutcome;
import java.time.Duration;

/** Called after each attempt to send a message. */
@FunctionalInterface
public interface SendListener {
    void sendAttempted(Envelope envelope, SendOutcome outcome, Duration took);
}
