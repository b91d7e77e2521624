package dev.waypost.engine.webhook;

import dev.waypost.engine.budget.StateMemory;
import java.util.stream.Stream;

/** An address to which a queue's messages are to be posted. */
public record Webhook(String host, String name, String queue, String url, String secret, int concurrency)
        implements StateMemory.Sized {
    @Override
    public long memoryBytes() {
        return 200
                + Stream.of(name, queue, url, secret)
                        .mapToLong(StateMemory::bytesOf)
                        .sum();
    }

    /** Leaves out the secret, and the URL, which may hold one. */
    @Override
    public String toString() {
        return "webhook '%s' in vhost '%s'".formatted(name, host);
    }
}
