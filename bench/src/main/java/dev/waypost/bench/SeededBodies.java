package dev.waypost.bench;

import java.util.SplittableRandom;

/** Message bodies that follow from their number, so that a consumer can check each without remembering any. */
public record SeededBodies(int sizeBytes) {
    public SeededBodies {
        if (sizeBytes < Long.BYTES) {
            throw new IllegalArgumentException("bodies need at least 8 bytes to differ, not " + sizeBytes);
        }
    }

    public byte[] of(long number) {
        byte[] body = new byte[sizeBytes];
        new SplittableRandom(number).nextBytes(body);
        return body;
    }
}
