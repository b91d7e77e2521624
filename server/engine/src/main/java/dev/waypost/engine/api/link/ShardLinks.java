package dev.waypost.engine.api.link;

import dev.waypost.engine.api.client.Submission;
import dev.waypost.engine.api.shard.Shards;

/** The way to the engine that leads each shard. Usable from any thread. */
public interface ShardLinks {
    /** For an engine that is the only shard, and stays so. */
    ShardLinks NONE = (shard, submission) -> {
        throw new IllegalStateException("there is no link to shard " + shard);
    };

    /** Returns at once, and calls nothing back on the caller's thread. */
    void submit(int shard, Submission submission);

    /** The shard that a new connection should log in on. */
    default int home() {
        return Shards.METADATA;
    }
}
