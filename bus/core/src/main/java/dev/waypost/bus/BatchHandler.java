package dev.waypost.bus;

import java.util.List;

/**
 * Acts on several messages in one transaction, whose connection each delivery has. Whatever it throws rolls them all
 * back, and it is then called with fewer of them, until the one that fails is alone.
 */
@FunctionalInterface
public interface BatchHandler<T> {
    /** The list is never empty, and has at most one message of a key. */
    void handle(List<Delivery<T>> deliveries) throws Exception;
}
