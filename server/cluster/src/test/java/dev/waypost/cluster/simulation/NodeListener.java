package dev.waypost.cluster.simulation;

import dev.waypost.engine.StandbyEngine;
import dev.waypost.engine.api.Engine;
import dev.waypost.engine.api.link.PromotionOptions;
import java.util.concurrent.Executor;

/** The rest of a {@link SimulatedNode}'s process, which hears what becomes of the node and can hold it up. */
interface NodeListener {
    /** For a node whose only clients are inside its broker. */
    NodeListener NONE = new NodeListener() {};

    default boolean isFrozen() {
        return false;
    }

    /** Whether the node can be elected, and can hear that it has been deposed. */
    default boolean isReachable() {
        return true;
    }

    /** Null while it is not known whether any node has clients. */
    default PromotionOptions succession() {
        return PromotionOptions.restart();
    }

    default void beforePromotion(StandbyEngine standby) {}

    default void startedLeading(Engine engine, Executor engineThread) {}

    /** Also called for a node that had not begun to lead. */
    default void steppedDown() {}

    default void failed() {}
}
