package dev.waypost.engine.runtime;

/** Work that takes turns on the engine's thread: a connection's requests, a host's deferred queues, or a job. */
public interface ScheduledTask {
    /** For work that belongs to no virtual host, such as a login. No host has this name. */
    String NO_HOST = "";

    /** The virtual host whose share of time it uses. */
    String host();

    /** Works until {@link WorkBudget#isTurnOver}, but always does something. Returns whether more is left. */
    boolean takeTurn();
}
