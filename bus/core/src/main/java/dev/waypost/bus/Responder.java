package dev.waypost.bus;

import org.jspecify.annotations.Nullable;

/** A handler whose result is published to the message's reply topic, if there are both. */
@FunctionalInterface
public interface Responder<T> {
    @Nullable
    Object respond(Delivery<T> delivery) throws Exception;
}
