package dev.waypost.engine.lockstep;

import dev.waypost.engine.api.client.Request;
import java.util.List;
import java.util.random.RandomGenerator;

/** Generates random messages. */
final class MessageGenerator {
    private final RandomGenerator random;
    private final int keyCount;
    private final boolean idInHeader;
    private final boolean hasShards;
    private long lastSerial;
    private int idSeries;

    MessageGenerator(RandomGenerator random, boolean hasShards) {
        this.hasShards = hasShards;
        this.random = random;
        this.keyCount = 1 << random.nextInt(4);
        this.idInHeader = !oneIn(3);
    }

    /** Only a {@code message_id} can be cancelled. */
    boolean canBeCancelled() {
        return !idInHeader;
    }

    /** Stops using the ids so far: if the clock goes back into an ended window, an id may or may not be known. */
    void retireIds() {
        idSeries++;
    }

    boolean hasRetiredId(PublishedMessage published) {
        return !published.id().startsWith(idSeries + "-");
    }

    /** Delayed messages that wait on different shards have no order among them, so they share no key and no id. */
    PublishedMessage next(long nowMillis, boolean inTransaction) {
        PublishedMessage next = any(nowMillis, inTransaction);
        boolean waitsElsewhere = next.isDelayed()
                && (next.fansOut() || inTransaction || !next.transaction().isEmpty());
        return hasShards && waitsElsewhere ? next.withOwnIdAndNoKey() : next;
    }

    private PublishedMessage any(long nowMillis, boolean inTransaction) {
        int timing = random.nextInt(8);
        return new PublishedMessage(
                ++lastSerial,
                idSeries + "-" + random.nextInt(12),
                oneIn(3) ? "" : "key-" + random.nextInt(keyCount),
                oneIn(3)
                        ? LockstepQueue.PUBLIC
                        : List.of(LockstepQueue.PUBLIC.get(random.nextInt(LockstepQueue.PUBLIC.size()))),
                LockstepQueue.TAGS.stream().filter(tag -> oneIn(2)).toList(),
                oneIn(4) ? someMillis() : 0,
                timing < 2 ? someMillis() : 0,
                // It ends in 3, so it never ties with a relative delay.
                timing == 2 && !inTransaction ? nowMillis + someMillis() - 502 : 0,
                oneIn(5) ? someTransaction() : "");
    }

    /** A few transaction ids are in use at a time. */
    String someTransaction() {
        return "t" + (lastSerial / 20 + random.nextInt(3));
    }

    Request publish(PublishedMessage published) {
        return new Request.Publish(published.message(idInHeader), true);
    }

    /** Now and then long enough for the highest level of a timing wheel. */
    long someMillis() {
        return 5 + 10 * random.nextLong(oneIn(8) ? 1L << random.nextInt(32) : 400);
    }

    private boolean oneIn(int odds) {
        return random.nextInt(odds) == 0;
    }
}
