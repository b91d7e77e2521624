package dev.waypost.engine.multiplex;

import dev.waypost.engine.api.client.Command;
import java.util.concurrent.atomic.AtomicInteger;

/** Keeps a client's submission from counting as handled while some of its commands wait, here or on a shard. */
final class SubmissionHold {
    private final Runnable whenHandled;
    private final AtomicInteger holders = new AtomicInteger(1);

    SubmissionHold(Runnable whenHandled) {
        this.whenHandled = whenHandled;
    }

    SubmissionHold retain() {
        holders.incrementAndGet();
        return this;
    }

    /** Callable from any thread. */
    void release() {
        if (holders.decrementAndGet() == 0) {
            whenHandled.run();
        }
    }

    /** A command that has yet to be passed on. */
    record Waiting(Command command, SubmissionHold hold) {}
}
