package dev.waypost.engine.api.budget;

/**
 * The rule by which no one virtual host uses up a limit that all share: a host may hold 15 times what it leaves free.
 * So a host on its own gets 15/16 of the limit, and a second one 15/16 of the rest, with no share fixed in advance.
 */
public final class FairShare {
    private static final int HELD_PER_FREE = 15;

    private FairShare() {}

    public static boolean allows(long limit, long usedInAll, long usedByHost, long more) {
        return (usedByHost + more) / (double) HELD_PER_FREE <= limit - usedInAll - more;
    }

    /** For a limit on a count, which an operator expects to be exact unless another host needs a part of it. */
    public static boolean allowsOneMore(long limit, long usedInAll, long usedByHost, int hostCount) {
        return usedInAll < limit && (hostCount == 1 || allows(limit, usedInAll, usedByHost, 0));
    }

    /** What each host may always hold, even if another host filled the limit while it was the only one. */
    public static long guaranteed(long limit, int hostCount) {
        return Math.max(1, limit / (HELD_PER_FREE + 1) / hostCount);
    }

    /** The end of a refusal's text, for when {@link #allowsOneMore} has returned false. */
    public static String reached(String setting, long limit, long usedInAll) {
        return "%s %d is reached%s"
                .formatted(setting, limit, usedInAll < limit ? ", but for what is kept for other vhosts" : "");
    }
}
