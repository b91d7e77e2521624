package dev.waypost.store.disk;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** CRC-32C mixed with a seed that says where the bytes belong, so that good bytes in the wrong place fail too. */
public final class Checksum {
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;
    private static final int REFLECTED_POLYNOMIAL = 0x82F63B78;

    private Checksum() {}

    public static int of(long seed, byte[] bytes, int position, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, position, length);
        return of(seed, crc);
    }

    /** Consumes the buffer. */
    public static int of(long seed, ByteBuffer bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes);
        return of(seed, crc);
    }

    /** Whether the buffer, which ends with the checksum of the rest, is intact. */
    static boolean isIntact(long seed, ByteBuffer checksummed) {
        int end = checksummed.limit() - Integer.BYTES;
        return checksummed.getInt(end) == of(seed, checksummed.slice(0, end));
    }

    /**
     * Corrects a single flipped bit in a buffer that ends with its checksum, and returns whether it could. Use it only
     * on a few dozen bytes: at that size, worse damage looks like one flipped bit once in millions of times.
     */
    public static boolean correctOneBit(long seed, ByteBuffer checksummed) {
        for (int at = 0; at < checksummed.limit(); at++) {
            byte stored = checksummed.get(at);
            for (int bit = 0; bit < Byte.SIZE; bit++) {
                if (isIntact(seed, checksummed.put(at, (byte) (stored ^ (1 << bit))))) {
                    return true;
                }
            }
            checksummed.put(at, stored);
        }
        return false;
    }

    /** Changes the last four bytes of the content, if need be, so that it has this checksum. */
    public static void force(int checksum, long seed, ByteBuffer content) {
        int change = checksum ^ of(seed, content.duplicate());
        for (int i = 0; i < Integer.SIZE; i++) {
            change = change < 0 ? ((change ^ REFLECTED_POLYNOMIAL) << 1) | 1 : change << 1;
        }
        int at = content.limit() - Integer.BYTES;
        content.putInt(at, content.getInt(at) ^ Integer.reverseBytes(change));
    }

    /** For content that has passed through the CRC in chunks. */
    public static int of(long seed, CRC32C crc) {
        return (int) crc.getValue() ^ (int) ((seed * GOLDEN_RATIO) >>> Integer.SIZE);
    }
}
