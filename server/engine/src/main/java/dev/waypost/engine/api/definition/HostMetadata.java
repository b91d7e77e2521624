package dev.waypost.engine.api.definition;

import dev.waypost.engine.api.budget.Sized;
import java.util.List;

/**
 * A virtual host's description, tags and default queue type.
 *
 * @param quorumByDefault a durable queue that is declared without a type gets {@code x-queue-type=quorum}
 */
public record HostMetadata(String description, List<String> tags, boolean quorumByDefault) {
    public static final HostMetadata DEFAULT = new HostMetadata("", List.of(), false);

    public long memoryBytes() {
        return Sized.bytesOf(description)
                + tags.stream().mapToLong(Sized::bytesOf).sum();
    }
}
