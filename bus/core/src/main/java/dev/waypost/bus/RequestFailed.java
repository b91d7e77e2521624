package dev.waypost.bus;

import dev.waypost.bus.internal.input.LogSafe;

/** The responder has dead-lettered the request. It can still be retried from there, but nobody awaits that reply. */
public final class RequestFailed extends RuntimeException {
    private final String requestId;

    RequestFailed(String requestId, String topic, String error) {
        super("Request " + requestId + " on " + topic + " failed " + LogSafe.text(error));
        this.requestId = requestId;
    }

    /** The id by which the request is listed among the responder's failed messages. */
    public String requestId() {
        return requestId;
    }
}
