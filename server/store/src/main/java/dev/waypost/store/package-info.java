/**
 * Durable storage for the engine: the journal, the queue indexes and the checkpoints of one data folder.
 * It knows nothing of queues' rules, and starts no thread. Internal: not part of the public API.
 */
@NullMarked
package dev.waypost.store;

import org.jspecify.annotations.NullMarked;
