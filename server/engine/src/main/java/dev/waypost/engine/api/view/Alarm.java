package dev.waypost.engine.api.view;

import org.jspecify.annotations.Nullable;

/**
 * An alarm as operators see it.
 *
 * @param host null if the alarm concerns the whole broker
 * @param count how often it has been raised since {@code sinceMillis}
 */
public record Alarm(
        long id,
        AlarmKind kind,
        @Nullable String host,
        @Nullable String queue,
        String text,
        long sinceMillis,
        long count) {

    public Alarm repeated(String latestText) {
        return new Alarm(id, kind, host, queue, latestText, sinceMillis, count + 1);
    }
}
