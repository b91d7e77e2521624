package dev.waypost.bus;

/** Acts on a message. Whatever it throws rolls its transaction back. */
@FunctionalInterface
public interface Handler<T> {
    void handle(Delivery<T> delivery) throws Exception;
}
