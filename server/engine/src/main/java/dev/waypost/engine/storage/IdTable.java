package dev.waypost.engine.storage;

import dev.waypost.engine.api.message.IdHash;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;
import org.agrona.collections.LongLongConsumer;

/**
 * A hash map from ids to numbers below 2^42, at 19 to 32 bytes an id. It is not durable: recovery builds it from
 * a list of {@link ExpiringId}. A large table is split into shards, so that growing never copies much at once.
 */
public final class IdTable {
    public static final long ABSENT = -1;

    private static final long VALUE_MASK = (1L << 42) - 1;
    private static final int SHARDS = 1024;
    private static final int MIN_CAPACITY = 8;
    private static final double GOLDEN_RATIO = 0.618_033_988_75;

    private final int maxUnshardedIds;
    private final double maxLoad;
    private Shard[] shards = {new Shard()};
    private int size;

    /** The queues of a fan-out get their ids in step, so each scope has its own sizes at which its table grows. */
    IdTable(long scopeId) {
        double stagger = scopeId * GOLDEN_RATIO % 1;
        maxUnshardedIds = (int) (16_384 + 4096 * stagger);
        maxLoad = 0.8 + 0.07 * stagger;
    }

    /** About how many slots the next growth copies. */
    int slotsPerShard() {
        return shards[0].capacity();
    }

    long get(IdHash id) {
        return shardOf(id.high()).get(id.high(), id.low() & ~VALUE_MASK);
    }

    /** An id that is there already keeps the larger of its two values. */
    void put(ExpiringId expiringId) {
        if (shards.length == 1 && size == maxUnshardedIds) {
            reshard(SHARDS);
        }
        size += shardOf(expiringId.id().high()).put(expiringId.id().high(), restOf(expiringId)) ? 1 : 0;
    }

    /** The ids with their values, as the table holds them: 16 bytes each. */
    static ByteBuffer entriesOf(List<ExpiringId> ids) {
        ByteBuffer entries = ByteBuffer.allocate(2 * Long.BYTES * ids.size());
        ids.forEach(expiringId -> entries.putLong(expiringId.id().high()).putLong(restOf(expiringId)));
        return entries.flip();
    }

    /** Removes {@linkplain #entriesOf entries}, except those whose ids have been given another value since. */
    void removeAll(ByteBuffer entries) {
        for (int at = entries.position(); at < entries.limit(); at += 2 * Long.BYTES) {
            remove(entries.getLong(at), entries.getLong(at + Long.BYTES));
        }
    }

    private void remove(long high, long rest) {
        size -= shardOf(high).remove(high, rest) ? 1 : 0;
        // Empty shards take memory too.
        if (shards.length > 1 && size == maxUnshardedIds / 2) {
            reshard(1);
        }
    }

    private void reshard(int count) {
        Shard[] former = shards;
        shards = Stream.generate(Shard::new).limit(count).toArray(Shard[]::new);
        for (Shard shard : former) {
            forEach(shard.slots, (high, rest) -> shardOf(high).put(high, rest));
        }
    }

    private Shard shardOf(long high) {
        return shards[(int) (high >>> Integer.SIZE) & (shards.length - 1)];
    }

    private static void forEach(long[] slots, LongLongConsumer action) {
        for (int at = 0; at < slots.length; at += 2) {
            if (slots[at] != 0) {
                action.accept(slots[at], slots[at + 1]);
            }
        }
    }

    private static long restOf(ExpiringId expiringId) {
        return (expiringId.id().low() & ~VALUE_MASK) | Math.min(expiringId.value(), VALUE_MASK);
    }

    /** Open addressing. A slot is two longs: the id's high half, and more of the id together with the value. */
    private final class Shard {
        long[] slots = new long[2 * MIN_CAPACITY];
        int size;

        long get(long high, long low) {
            int at = find(high, low);
            return slots[at] == 0 ? ABSENT : slots[at + 1] & VALUE_MASK;
        }

        /** Returns whether the id is new. */
        boolean put(long high, long rest) {
            int at = find(high, rest);
            if (slots[at] != 0) {
                slots[at + 1] = Math.max(slots[at + 1], rest);
                return false;
            }
            slots[at] = high;
            slots[at + 1] = rest;
            if (++size > capacity() * maxLoad) {
                resize();
            }
            return true;
        }

        /** Returns whether the id was there. */
        boolean remove(long high, long rest) {
            int hole = find(high, rest);
            if (slots[hole] == 0 || slots[hole + 1] != rest) {
                return false;
            }
            // Later ids of the same probe sequence move back, so that no free slot separates an id from its home
            // slot.
            for (int at = next(hole); slots[at] != 0; at = next(at)) {
                if (distance(home(slots[at]), at) >= distance(hole, at)) {
                    slots[hole] = slots[at];
                    slots[hole + 1] = slots[at + 1];
                    hole = at;
                }
            }
            slots[hole] = 0;
            if (--size < capacity() / 2 && capacity() > MIN_CAPACITY) {
                resize();
            }
            return true;
        }

        /** The id's slot, or the free slot that it would take. */
        private int find(long high, long rest) {
            int at = home(high);
            while (slots[at] != 0 && (slots[at] != high || ((slots[at + 1] ^ rest) & ~VALUE_MASK) != 0)) {
                at = next(at);
            }
            return at;
        }

        private void resize() {
            long[] former = slots;
            slots = new long[2 * Math.max(MIN_CAPACITY, size * 3 / 2)];
            size = 0;
            forEach(former, this::put);
        }

        private int capacity() {
            return slots.length / 2;
        }

        private int home(long high) {
            return 2 * (int) (((high & 0xFFFF_FFFFL) * capacity()) >>> Integer.SIZE);
        }

        private int next(int at) {
            return at + 2 == slots.length ? 0 : at + 2;
        }

        private int distance(int from, int to) {
            return Math.floorMod(to - from, slots.length);
        }
    }
}
