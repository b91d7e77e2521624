package dev.waypost.engine.api.definition;

import org.jspecify.annotations.Nullable;

/** What a policy is matched against for a queue or an exchange, with the policy that it has now. */
public record PolicyTarget(Kind kind, String name, @Nullable Policy policy) {
    public enum Kind {
        CLASSIC_QUEUE,
        QUORUM_QUEUE,
        /** A system queue, such as {@code NAME.dead}. */
        DEAD_QUEUE,
        EXCHANGE
    }
}
