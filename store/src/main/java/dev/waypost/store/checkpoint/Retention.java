package dev.waypost.store.checkpoint;

import dev.waypost.store.segment.Segment;

/** How much history is kept. A segment beyond either limit keeps only its live messages. */
public record Retention(long sizeBytes, long ageMillis) {
    boolean hasPassed(Segment segment, long sealedAtMillis, long journalEnd, long nowMillis) {
        return segment.packed() || journalEnd - segment.base() > sizeBytes || nowMillis - sealedAtMillis >= ageMillis;
    }
}
