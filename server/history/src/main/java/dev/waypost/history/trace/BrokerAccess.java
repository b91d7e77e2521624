package dev.waypost.history.trace;

import dev.waypost.engine.api.admin.AdminApi;
import dev.waypost.engine.api.budget.WorkMemory;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.store.Store;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What history needs of the running broker. */
public interface BrokerAccess {
    /** The store of each shard. */
    List<Store> stores();

    /**
     * Runs work on a shard's engine thread, and waits until its facts are durable. Rethrows the work's {@link Refusal}.
     */
    <T> T callShard(int shard, Function<AdminApi, T> work);

    /** For users, hosts and the definitions of queues. */
    default <T> T callMetadata(Function<AdminApi, T> work) {
        return callShard(Shards.METADATA, work);
    }

    /** Calls the shard of a queue. Refuses a name that no queue has. */
    default <T> T callShardOf(String host, String queue, Function<AdminApi, T> work) {
        return callShard(
                callMetadata(admin -> admin.messages().requireQueue(host, queue).shard()), work);
    }

    WorkMemory memory();

    long nowMillis();

    /** Why publishers are blocked, or null. */
    @Nullable
    String blockedReason();

    boolean isRunning();
}
