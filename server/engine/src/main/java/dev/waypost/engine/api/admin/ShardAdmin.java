package dev.waypost.engine.api.admin;

import java.util.List;

/** The shards, as the one that this engine leads knows them. */
public interface ShardAdmin {
    int count();

    long metadataVersion();

    /**
     * Begins to move a queue, with the queues that belong on one shard with it. Only for the shard of the metadata.
     *
     * @return the names of those that are not on that shard yet
     */
    List<String> move(String host, String queue, int target);

    /**
     * Has new queues placed on this many shards, which must all be reachable by their links. It never lowers the count.
     */
    void growTo(int count);
}
