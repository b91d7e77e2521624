package dev.waypost.engine.api.admin;

import dev.waypost.engine.api.message.Message;
import dev.waypost.store.index.IndexEntry;

/** A delayed message that a search has found, with its timer's due time and sequence number. */
public record PendingDelay(Message message, IndexEntry entry, long dueAtMillis, long number) {}
