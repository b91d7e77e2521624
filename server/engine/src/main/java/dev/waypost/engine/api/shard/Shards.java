package dev.waypost.engine.api.shard;

import java.util.stream.IntStream;

/** Addresses and generated names say which shard made them, so that they can be followed back from any other. */
public final class Shards {
    /** A set of shards fits into the bits of an int. */
    public static final int MAX = 32;

    /** The shard that decides on users, exchanges, bindings, policies, and which queue is where. */
    public static final int METADATA = 0;

    private static final int ADDRESS_BITS = 56;
    private static final long FIRST_SHARED_ADDRESS = 1L << 62;
    /** As far apart as small messages are in a journal, since history reads the facts of neighbours together. */
    private static final int SHARED_ADDRESS_STEP = 256;

    private static final String BASE64_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdef";

    private Shards() {}

    /** Where a shard's journal begins. */
    public static long firstAddress(int shard) {
        return (long) shard << ADDRESS_BITS;
    }

    public static int ofAddress(long address) {
        return (int) (address >>> ADDRESS_BITS);
    }

    /**
     * The address that stands for a publish which goes to several shards at once. Each stores a copy of it, and no
     * journal has the address itself.
     *
     * @param number any, and one more for each such publish
     */
    public static long sharedAddress(long number) {
        return FIRST_SHARED_ADDRESS | ((number * SHARED_ADDRESS_STEP) & (FIRST_SHARED_ADDRESS - 1));
    }

    public static boolean isShared(long address) {
        return address >= FIRST_SHARED_ADDRESS;
    }

    /** The first byte of a generated name, which makes the shard's number the name's first digit in Base64. */
    public static byte firstByteOfName(int shard) {
        return (byte) (shard << 2);
    }

    /** The shard that has generated a name, if that is one of so many. A client may have made the name up. */
    public static int ofName(String generated, int shardCount) {
        int shard = generated.isEmpty() ? -1 : BASE64_DIGITS.indexOf(generated.charAt(0));
        return shard >= 0 && shard < shardCount ? shard : METADATA;
    }

    /** The shards whose bits are set. */
    public static IntStream in(int mask) {
        return IntStream.iterate(mask, rest -> rest != 0, rest -> rest & (rest - 1))
                .map(Integer::numberOfTrailingZeros);
    }
}
