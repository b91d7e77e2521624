/**
 * The one log of all facts and blobs: filled in batches, written and synced, and read back after a restart.
 * An address is a byte's position in that log.
 */
@NullMarked
package dev.waypost.store.journal;

import org.jspecify.annotations.NullMarked;
