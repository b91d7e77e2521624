package dev.waypost.salvage;

import java.util.List;

/**
 * What a checked or salvaged folder holds.
 *
 * @param queued the intact messages in durable queues
 * @param caveats what else a salvage cannot keep, or has to create; a sentence each
 */
public record SalvageReport(
        int users,
        int queues,
        long queued,
        long delayed,
        long prepared,
        List<LostMessages> losses,
        List<String> caveats) {}
