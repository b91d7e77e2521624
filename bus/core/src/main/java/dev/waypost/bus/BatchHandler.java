package dev.waypost.bus;

import java.util.List;

/**
 * Handles several messages in one transaction, whose connection every delivery returns. If the handler throws, the
 * whole batch rolls back and is tried again in halves, until the failing message runs alone.
 */
@FunctionalInterface
public interface BatchHandler<T> {
    /** The list is never empty, and has at most one message of a key. */
    void handle(List<Delivery<T>> deliveries) throws Exception;
}
