/**
 * Queue indexes: lists of fixed-size entries whose two ends are in memory and whose middle is in pages on disk.
 * They are derived from the journal, so they are synced only for a checkpoint.
 */
@NullMarked
package dev.waypost.store.index;

import org.jspecify.annotations.NullMarked;
