package dev.waypost.bus;

import org.jspecify.annotations.Nullable;

/** A handler with a result. If the message has a reply topic, a result other than null is published there. */
@FunctionalInterface
public interface Responder<T> {
    @Nullable
    Object respond(Delivery<T> delivery) throws Exception;
}
