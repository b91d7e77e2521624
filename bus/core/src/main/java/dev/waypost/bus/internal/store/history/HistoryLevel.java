package dev.waypost.bus.internal.store.history;

import dev.waypost.bus.internal.transport.Envelope;

/** What the tables keep of a message once the broker has it. */
public enum HistoryLevel {
    NONE,
    HEADERS,
    PAYLOADS;

    /** The message as it is recorded. */
    Envelope recorded(Envelope envelope) {
        return this == PAYLOADS
                ? envelope
                : new Envelope(envelope.id(), envelope.topic(), envelope.headers(), new byte[0]);
    }
}
