package dev.waypost.engine.lockstep;

import dev.waypost.engine.message.Message;

/** The expected state of one message in one queue. */
final class Item {
    final Kind queue;
    final Name name;
    final String key;
    final long expiresAtMillis;

    boolean out;
    int failures;
    /** 0 once the wait is over, even if the clock then goes back. */
    long waitsUntilMillis;
    /** Empty unless it is a dead letter. */
    String deathReason = "";

    Item(Kind queue, Name name, String key, long expiresAtMillis) {
        this.queue = queue;
        this.name = name;
        this.key = key;
        this.expiresAtMillis = expiresAtMillis;
    }

    boolean sharesKeyWith(Item other) {
        return other != this && !key.isEmpty() && key.equals(other.key);
    }

    @Override
    public String toString() {
        return "%s in %s (key '%s', %d failures)".formatted(name, queue, key, failures);
    }

    /** Identifies one queue's copy of a message, also after that copy has been dead-lettered. */
    record Name(long serial, Kind origin) {
        static Name of(Message message, Kind from) {
            Kind origin =
                    from.holdsDeadLetters() ? Kind.valueOf(message.headers().text("x-first-death-queue")) : from;
            return new Name(Parcel.serialOf(message), origin);
        }
    }
}
