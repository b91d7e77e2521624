package dev.waypost.bus;

import java.util.HashMap;
import java.util.function.Consumer;

/** Wraps publishing and handling. The first one added is the outermost. */
public interface Interceptor {
    /** Runs on the publisher's thread. The message has its id by now. Pass the message, or a copy, to {@code next}. */
    default void publish(Message message, Consumer<Message> next) {
        next.accept(message);
    }

    /** Runs around the handler's transaction. It can skip the message by not proceeding, but cannot hide a failure. */
    default void handle(Delivery<?> delivery, Next next) throws Exception {
        next.proceed();
    }

    /**
     * Messages share a batch only if this value is equal for them. {@link #handle} runs around the batch's transaction
     * once for each message. The default is the headers, since they may select a tenant or a user, without those that
     * tracing, CloudEvents and CAP make anew for each message. Return a constant if any messages may share a batch.
     */
    default Object batchContext(Delivery<?> delivery) {
        var headers = new HashMap<>(delivery.headers());
        headers.keySet()
                .removeIf(
                        name -> name.matches(
                                "traceparent|tracestate|cloudEvents_(id|time|traceparent|tracestate|partitionkey)|cap-(msg-id|senttime|corr-.*)"));
        return headers;
    }

    /** Called with what happened to a message. It runs on the bus's threads, so it must be quick. */
    default void observe(Event event) {}

    /** Called once the broker has confirmed a commit or rollback of prepared messages, perhaps more than once. */
    default void decided(Prepared prepared, boolean committed) {}

    @FunctionalInterface
    interface Next {
        void proceed() throws Exception;
    }
}
