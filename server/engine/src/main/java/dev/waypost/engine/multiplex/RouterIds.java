package dev.waypost.engine.multiplex;

import dev.waypost.engine.api.shard.Shards;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * The ids that a router makes up. They are random, so that they differ from those of other nodes and of earlier runs.
 */
final class RouterIds {
    private final LongSupplier random;
    private final AtomicLong sharedPublishes;

    RouterIds(LongSupplier random) {
        this.random = random;
        this.sharedPublishes = new AtomicLong(random.getAsLong());
    }

    long nextConnectionId() {
        return random.getAsLong();
    }

    long nextSharedAddress() {
        return Shards.sharedAddress(sharedPublishes.incrementAndGet());
    }
}
