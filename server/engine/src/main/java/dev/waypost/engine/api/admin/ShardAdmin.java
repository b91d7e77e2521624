package dev.waypost.engine.api.admin;

/** The shards, as the one that this engine leads knows them. */
public interface ShardAdmin {
    int count();

    long metadataVersion();

    /**
     * Has new queues placed on this many shards, which must all be reachable by their links. It never lowers the count.
     */
    void growTo(int count);
}
