package dev.waypost.history.index;

import static java.nio.charset.StandardCharsets.UTF_8;

/** The kinds of term by which the search index finds blocks. A term is a hash, so a block that has it may not match. */
public enum IndexTerm {
    ID(1),
    KEY(2),
    CORRELATION(3),
    EXCHANGE(4),
    HOST(5),
    /** A message entered or left this queue. */
    QUEUE(6),
    /** This queue was purged or deleted. */
    EMPTIED(7),
    /** A queue or a virtual host of this name was deleted. */
    FORMER_NAME(8),
    /** A fact is about a message in this <em>granule</em>: a 64 KiB range of addresses. */
    GRANULE(9),
    /** Something unusual happened: see {@link RareEvent}. */
    RARE_EVENT(10),
    CANCELLED_ID(11),
    TRANSACTION(12),
    /** This queue was deleted, or its {@code x-history} was relaxed. */
    PRIVACY_ENDED(13);

    /** The low bits of every term are zero, which leaves room for the number of a block. */
    static final int SPARE_BITS = 16;

    private static final int GRANULE_BITS = 16;

    private final int code;

    IndexTerm(int code) {
        this.code = code;
    }

    public static long granuleOf(long address) {
        return address >>> GRANULE_BITS;
    }

    public long of(long value) {
        return mix(mix(value) + code) << SPARE_BITS;
    }

    long of(byte[] value) {
        long hash = value.length;
        for (byte next : value) {
            hash = (hash ^ next) * 0x100000001B3L;
        }
        return of(hash);
    }

    public long of(String value) {
        return of(value.getBytes(UTF_8));
    }

    private static long mix(long value) {
        long spread = (value ^ (value >>> 32)) * 0x9E3779B97F4A7C15L;
        return spread ^ (spread >>> 29);
    }
}
