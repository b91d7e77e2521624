package dev.waypost.engine.api;

/** What the engine's thread runs: an {@link Engine}, or a standby that is to become one. */
public interface RoundRunner {
    /** Returns when the next round is due if nothing arrives before then; {@code Long.MAX_VALUE} for never. */
    long runRound(long nowMillis);

    /** The wall clock has been stepped by this much since the last round. */
    default void clockJumped(long byMillis) {}

    /** Stops taking work. The following rounds write a last checkpoint, and then run the callback. */
    void stop(Runnable whenDurable);
}
