package dev.waypost.engine.lockstep;

import dev.waypost.engine.api.message.Message;

/** The expected state of one message in one queue. */
final class ExpectedMessage {
    final LockstepQueue queue;
    final Name name;
    final String key;
    final long expiresAtMillis;

    boolean unacked;
    int failures;
    /** 0 once the wait is over, even if the clock then goes back. */
    long waitsUntilMillis;
    /** Empty unless it is a dead letter. */
    String deathReason = "";

    ExpectedMessage(LockstepQueue queue, Name name, String key, long expiresAtMillis) {
        this.queue = queue;
        this.name = name;
        this.key = key;
        this.expiresAtMillis = expiresAtMillis;
    }

    boolean sharesKeyWith(ExpectedMessage other) {
        return other != this && !key.isEmpty() && key.equals(other.key);
    }

    @Override
    public String toString() {
        return "%s in %s (key '%s', %d failures)".formatted(name, queue, key, failures);
    }

    /** Identifies one queue's copy of a message, also after that copy has been dead-lettered. */
    record Name(long serial, LockstepQueue origin) {
        static Name of(Message message, LockstepQueue from) {
            LockstepQueue origin = from.holdsDeadLetters()
                    ? LockstepQueue.valueOf(message.headers().text("x-first-death-queue"))
                    : from;
            return new Name(PublishedMessage.serialOf(message), origin);
        }
    }
}
