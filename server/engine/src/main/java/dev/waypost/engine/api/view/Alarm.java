package dev.waypost.engine.api.view;

import org.jspecify.annotations.Nullable;

/**
 * An alarm as operators see it.
 *
 * @param host null if the alarm concerns the whole broker
 * @param node null unless the alarm is about one node's disk or memory
 * @param count how often it has been raised since {@code sinceMillis}
 */
public record Alarm(
        long id,
        AlarmKind kind,
        @Nullable String host,
        @Nullable String queue,
        @Nullable String node,
        String text,
        long sinceMillis,
        long count) {

    public Alarm repeated(String latestText) {
        return new Alarm(id, kind, host, queue, node, latestText, sinceMillis, count + 1);
    }
}
