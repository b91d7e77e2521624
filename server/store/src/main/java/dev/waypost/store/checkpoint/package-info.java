/**
 * Checkpoints, which bound what a restart replays, and the compaction that follows each one.
 * Only what a durable checkpoint shows to be dead is ever deleted.
 */
@NullMarked
package dev.waypost.store.checkpoint;

import org.jspecify.annotations.NullMarked;
