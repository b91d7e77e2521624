package dev.waypost.engine.multiplex;

import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The shards that one publish goes to.
 *
 * @param shards the first of them counts the publish
 * @param isFixed only these shards have the state that it concerns, such as a delivery or a two-phase id
 */
record Destination(Kind kind, List<OnShard> shards, boolean isFixed) {
    enum Kind {
        /** Each shard puts the message into its own queues. */
        QUEUES,
        /** Each shard handles the message by itself, and forwards nothing now: it is delayed, or is a command. */
        WHOLE,
        /**
         * One shard handles the message, and may forward some at once, or refuse it. Its confirm and later requests
         * wait.
         */
        IN_TURN
    }

    /** The queues are null if the shard has to route the message itself. */
    record OnShard(int shard, @Nullable List<Long> queueIds) {}

    static Destination of(Kind kind, int shard) {
        return new Destination(kind, List.of(new OnShard(shard, null)), false);
    }

    static Destination fixed(Kind kind, IntStream shards) {
        return new Destination(
                kind, shards.mapToObj(shard -> new OnShard(shard, null)).toList(), true);
    }

    int firstShard() {
        return shards.get(0).shard();
    }
}
