/** An engine as one shard of several: the copies of the metadata, and what shards forward to each other. */
@NullMarked
package dev.waypost.engine.shard;

import org.jspecify.annotations.NullMarked;
