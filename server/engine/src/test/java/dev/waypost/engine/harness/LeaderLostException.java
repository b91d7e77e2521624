package dev.waypost.engine.harness;

/** The clients have lost their leader. Requests that it had not answered may or may not have taken effect. */
public final class LeaderLostException extends RuntimeException {
    public LeaderLostException() {
        super("the leader has gone", null, false, false);
    }
}
