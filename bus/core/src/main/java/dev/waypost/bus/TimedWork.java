package dev.waypost.bus;

/** A handler's run on one message or several, which its subscriber ends when the time is up. */
interface TimedWork {
    void run();

    TimeLimit limit();

    /** Called from another thread, which settles the messages if the time is up. */
    void enforceTimeout();
}
