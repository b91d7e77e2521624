package dev.waypost.engine.topology;

import dev.waypost.engine.budget.StateMemory;
import java.util.List;

/**
 * A virtual host's description, tags and default queue type.
 *
 * @param quorumByDefault a durable queue that is declared without a type gets {@code x-queue-type=quorum}
 */
public record HostProfile(String description, List<String> tags, boolean quorumByDefault) {
    public static final HostProfile PLAIN = new HostProfile("", List.of(), false);

    public long memoryBytes() {
        return StateMemory.bytesOf(description)
                + tags.stream().mapToLong(StateMemory::bytesOf).sum();
    }
}
