package dev.waypost.bus;

/** Handles a message. Whatever the handler throws rolls its transaction back. */
@FunctionalInterface
public interface Handler<T> {
    void handle(Delivery<T> delivery) throws Exception;
}
