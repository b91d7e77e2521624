package dev.waypost.bus.internal.transport;

import org.jspecify.annotations.Nullable;

/** What became of a send. The server is the broker's {@code HOST:PORT}, if the message was offered to one. */
public record SendOutcome(
        Kind kind, String reason, @Nullable String server) {
    public static final SendOutcome SENT = new SendOutcome(Kind.SENT, "", null);
    public static final SendOutcome UNROUTED =
            new SendOutcome(Kind.UNROUTED, "No subscriber takes this message yet", null);

    public enum Kind {
        /** Confirmed, and routed if it had to be. */
        SENT,
        UNROUTED,
        /** The broker will not take this message. */
        REFUSED,
        /** There was no confirm, so the message may or may not have arrived. */
        UNKNOWN
    }

    public static SendOutcome refused(String reason) {
        return new SendOutcome(Kind.REFUSED, reason, null);
    }

    public static SendOutcome unknown(String reason) {
        return new SendOutcome(Kind.UNKNOWN, reason, null);
    }

    public SendOutcome at(String server) {
        return new SendOutcome(kind, reason, server);
    }

    public boolean isSent() {
        return kind == Kind.SENT;
    }
}
