package dev.waypost.engine.api.message;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** The first 128 bits of an id's SHA-256. */
public record IdHash(long high, long low) {
    public static IdHash of(byte[] id) {
        try {
            ByteBuffer digest =
                    ByteBuffer.wrap(MessageDigest.getInstance("SHA-256").digest(id));
            long high = digest.getLong();
            // 0 marks a free slot in a table.
            return new IdHash(high == 0 ? 1 : high, digest.getLong());
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException("every Java runtime has SHA-256", impossible);
        }
    }
}
