package dev.waypost.engine.api.link;

import dev.waypost.engine.api.budget.WorkMemory;

/**
 * How an engine takes over.
 *
 * @param keepsClients some node may still have clients. If not, it is a restart, which ends all that is transient
 * @param memory is charged for what the engine holds for the nodes' connections
 */
public record PromotionOptions(boolean keepsClients, WorkMemory memory, ShardLinks shards) {
    public PromotionOptions(boolean keepsClients, WorkMemory memory) {
        this(keepsClients, memory, ShardLinks.NONE);
    }

    public static PromotionOptions restart() {
        return restart(ShardLinks.NONE);
    }

    /** For a broker that runs alone. */
    public static PromotionOptions restart(ShardLinks shards) {
        return new PromotionOptions(false, new WorkMemory(Long.MAX_VALUE), shards);
    }
}
