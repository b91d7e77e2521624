package dev.waypost.bus.internal.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** Hashes users' text for use as a key, where length, letter case or a collation could confuse two values. */
public final class Digest {
    private Digest() {}

    /** 128 bits, as 32 characters. */
    public static String hex(String... parts) {
        return HexFormat.of().formatHex(sha256(parts), 0, 16);
    }

    public static long number(String... parts) {
        return ByteBuffer.wrap(sha256(parts)).getLong();
    }

    private static byte[] sha256(String... parts) {
        try {
            return MessageDigest.getInstance("SHA-256")
                    .digest(String.join("\0", parts).getBytes(UTF_8));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java has SHA-256", e);
        }
    }
}
