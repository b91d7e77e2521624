package dev.waypost.engine.multiplex;

import dev.waypost.engine.api.client.Event;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Numbers a channel's publishes, and confirms each once all of its shards have. Each shard confirms in its own numbers,
 * and in order. A publish does not wait for an earlier one on another shard, which AMQP allows.
 */
final class PublishConfirms {
    private final Consumer<Event> client;
    private final Int2ObjectHashMap<OnShard> byShard = new Int2ObjectHashMap<>();
    private long publishedCount;
    private @Nullable Publish latest;

    PublishConfirms(Consumer<Event> client) {
        this.client = client;
    }

    /** For a channel on which this shard has confirmed so many publishes. */
    void resume(int shard, long count) {
        publishedCount = count;
        on(shard).confirmedCount = count;
    }

    /** If there is a callback, it gets all of the publish's events together, and the client gets none from here. */
    void published(List<Destination.OnShard> receivers, @Nullable Consumer<List<Event>> whenConfirmed) {
        Publish publish = new Publish(++publishedCount, receivers.size(), whenConfirmed);
        latest = publish;
        for (int i = 0; i < receivers.size(); i++) {
            on(receivers.get(i).shard()).unconfirmed.addLast(publish);
        }
    }

    /**
     * Keeps back the confirm of the latest publish until the returned action has run. No publish may follow meanwhile.
     */
    Runnable holdLatest() {
        Publish publish = Objects.requireNonNull(latest);
        publish.shardsLeft++;
        return () -> {
            if (--publish.shardsLeft == 0) {
                confirm(List.of(publish));
            }
        };
    }

    /** A shard confirms all earlier publishes before it returns one, or calls it a duplicate. */
    void receive(int shard, Event event) {
        OnShard from = on(shard);
        if (event instanceof Event.Confirmed confirmed) {
            confirmUpTo(from, confirmed.sequence());
        } else if (event instanceof Event.Nacked nacked) {
            from.unconfirmed.getFirst().isNacked = true;
            confirmUpTo(from, nacked.sequence());
        } else if (event instanceof Event.Duplicate) {
            from.unconfirmed.getFirst().shardsWithoutDuplicate--;
        } else if (from.unconfirmed.getFirst().whenConfirmed != null) {
            from.unconfirmed.getFirst().returned = event;
        } else {
            client.accept(event);
        }
    }

    private void confirmUpTo(OnShard from, long sequence) {
        List<Publish> done = new ArrayList<>();
        for (; from.confirmedCount < sequence; from.confirmedCount++) {
            Publish publish = from.unconfirmed.removeFirst();
            if (--publish.shardsLeft == 0) {
                done.add(publish);
            }
        }
        confirm(done);
    }

    private void confirm(List<Publish> done) {
        long oldestUnconfirmed = oldestUnconfirmed();
        int mergedCount = 0;
        for (int i = 0; i < done.size(); i++) {
            Publish publish = done.get(i);
            if (publish.whenConfirmed != null) {
                publish.whenConfirmed.accept(publish.events());
            } else if (publish.isPlain()
                    && i + 1 < done.size()
                    && done.get(i + 1).isPlain()
                    && done.get(i + 1).sequence < oldestUnconfirmed) {
                mergedCount++;
            } else if (mergedCount > 0) {
                client.accept(new Event.Confirmed(publish.sequence, true));
                mergedCount = 0;
            } else {
                publish.events().forEach(client);
            }
        }
    }

    private long oldestUnconfirmed() {
        long oldest = Long.MAX_VALUE;
        for (OnShard shard : byShard.values()) {
            oldest = shard.unconfirmed.isEmpty() ? oldest : Math.min(oldest, shard.unconfirmed.getFirst().sequence);
        }
        return oldest;
    }

    private OnShard on(int shard) {
        return byShard.computeIfAbsent(shard, unused -> new OnShard());
    }

    private static final class OnShard {
        final ArrayDeque<Publish> unconfirmed = new ArrayDeque<>();
        long confirmedCount;
    }

    private static final class Publish {
        final long sequence;
        final @Nullable Consumer<List<Event>> whenConfirmed;
        int shardsLeft;
        int shardsWithoutDuplicate;
        boolean isNacked;

        @Nullable
        Event returned;

        Publish(long sequence, int shardCount, @Nullable Consumer<List<Event>> whenConfirmed) {
            this.sequence = sequence;
            this.whenConfirmed = whenConfirmed;
            this.shardsLeft = shardCount;
            this.shardsWithoutDuplicate = shardCount;
        }

        boolean isPlain() {
            return whenConfirmed == null && !isNacked && shardsWithoutDuplicate > 0;
        }

        List<Event> events() {
            Event notice = shardsWithoutDuplicate == 0 ? new Event.Duplicate() : returned;
            Event outcome = isNacked ? new Event.Nacked(sequence) : new Event.Confirmed(sequence, false);
            return notice == null ? List.of(outcome) : List.of(notice, outcome);
        }
    }
}
