package dev.waypost.bus;

import java.util.Map;

/** A message that has moved to its group's dead queue. The body is bytes, since it may be unreadable. */
@SuppressWarnings("ArrayRecordComponent")
public record DeadLetter(
        String id,
        String topic,
        String group,
        Map<String, String> headers,
        byte[] body,
        int attempts,
        Throwable cause) {}
