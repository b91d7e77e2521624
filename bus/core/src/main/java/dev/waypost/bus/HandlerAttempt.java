package dev.waypost.bus;

import dev.waypost.bus.internal.consume.HandlerTimeout;

/** A handler's run on one message or several, which its subscriber ends when the time is up. */
interface HandlerAttempt {
    void run();

    HandlerTimeout limit();

    /** Called from another thread, which settles the messages if the time is up. */
    void enforceTimeout();
}
