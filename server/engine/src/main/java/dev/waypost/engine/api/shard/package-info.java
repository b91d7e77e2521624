/** How shards are told apart, and what they pass to each other. */
@NullMarked
package dev.waypost.engine.api.shard;

import org.jspecify.annotations.NullMarked;
