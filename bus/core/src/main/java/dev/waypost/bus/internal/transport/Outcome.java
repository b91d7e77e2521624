package dev.waypost.bus.internal.transport;

import org.jspecify.annotations.Nullable;

/** What became of a send. The server is the broker's {@code HOST:PORT}, if the message was offered to one. */
public record Outcome(Kind kind, String reason, @Nullable String server) {
    public static final Outcome SENT = new Outcome(Kind.SENT, "", null);
    public static final Outcome UNROUTED = new Outcome(Kind.UNROUTED, "No subscriber takes this message yet", null);

    public enum Kind {
        /** Confirmed, and routed if it had to be. */
        SENT,
        UNROUTED,
        /** The broker will not take this message. */
        REFUSED,
        /** There was no confirm, so the message may or may not have arrived. */
        UNKNOWN
    }

    public static Outcome refused(String reason) {
        return new Outcome(Kind.REFUSED, reason, null);
    }

    public static Outcome unknown(String reason) {
        return new Outcome(Kind.UNKNOWN, reason, null);
    }

    public Outcome at(String server) {
        return new Outcome(kind, reason, server);
    }

    public boolean isSent() {
        return kind == Kind.SENT;
    }
}
