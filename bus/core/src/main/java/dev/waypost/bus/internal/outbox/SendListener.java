package dev.waypost.bus.internal.outbox;

import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Outcome;
import java.time.Duration;

/** Called after each attempt to send a message. */
@FunctionalInterface
public interface SendListener {
    void tried(Envelope envelope, Outcome outcome, Duration took);
}
