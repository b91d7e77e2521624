package dev.waypost.engine.api.view;

import dev.waypost.engine.api.fact.HistoryLevel;

/** The little of a queue that history needs. Unlike a {@link QueueView}, it costs the same for any queue. */
public record QueueSummary(
        long id, int shard, String host, String name, boolean exclusive, HistoryLevel history, long deadLetterCount) {}
