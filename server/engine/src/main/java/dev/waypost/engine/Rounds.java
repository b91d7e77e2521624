package dev.waypost.engine;

/** What the engine's thread runs: an {@link Engine}, or a {@link Standby} that is to become one. */
public interface Rounds {
    /** Returns when the next round is due if nothing arrives before then; {@code Long.MAX_VALUE} for never. */
    long runRound(long nowMillis);

    /** The wall clock has been set by this much since the last round. */
    default void clockJumped(long byMillis) {}

    /** Takes no more work, and has the coming rounds write a last checkpoint. */
    void stop(Runnable whenDurable);
}
