package dev.waypost.engine.salvage;

import java.util.List;

/**
 * What a checked or salvaged folder holds.
 *
 * @param queued the intact messages in durable queues
 * @param caveats what else a salvage cannot keep, or has to create; a sentence each
 */
public record Report(
        int users, int queues, long queued, long delayed, long prepared, List<Loss> losses, List<String> caveats) {}
