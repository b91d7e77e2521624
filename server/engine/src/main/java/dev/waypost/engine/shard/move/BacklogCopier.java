package dev.waypost.engine.shard.move;

import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.shard.Envelope;
import dev.waypost.engine.api.shard.KeyClaim;
import dev.waypost.engine.queue.PriorityLevel;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.storage.ExpiringId;
import dev.waypost.engine.storage.ExpiringIdSet;
import dev.waypost.engine.storage.MoveNotice;
import dev.waypost.store.index.IndexEntry;
import dev.waypost.store.index.IndexListing;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * On the source of a move: keeps the target's copy of the queue's ready index and ids up to date. It sends a chunk at a
 * time, so that what else is for that shard waits little, and says in each round which of the copies are obsolete.
 */
final class BacklogCopier {
    private static final int CHUNK_COUNT = 512;
    private static final int CHUNK_BYTES = 1 << 20;
    private static final int IDS_IN_A_NOTICE = 2048;

    private final MoveContext context;
    private final Queue queue;
    private final int target;
    private final Runnable wake;
    private final List<MoveNotice.DroppedCopy> dropped = new ArrayList<>();
    private final List<ExpiringId> newIds = new ArrayList<>();
    /** The ids that the queue had when this engine began to copy. Null once all have been sent. */
    private @Nullable IndexListing<ExpiringId> oldIds;

    private long nextIdOffset;
    private @Nullable Runnable sendWhatWasRead;
    private boolean isReading;
    /** Where the journal ended after the last chunk, and after the one before. */
    private long lastChunkAddress;

    private long earlierChunkAddress;

    BacklogCopier(MoveContext context, Queue queue, int target, Runnable wake) {
        this.context = context;
        this.queue = queue;
        this.target = target;
        this.wake = wake;
        this.oldIds = context.seenIds().exists(queue.id(), ExpiringIdSet.ONLY_LIST)
                ? context.seenIds().listing(queue.id(), ExpiringIdSet.ONLY_LIST)
                : null;
    }

    boolean isNearlyDone() {
        return oldIds == null && uncopiedCount() <= CHUNK_COUNT;
    }

    boolean isDone() {
        return oldIds == null && uncopiedCount() == 0;
    }

    void step() {
        Runnable send = sendWhatWasRead;
        if (send != null && context.engine().outbox.isTakenUpTo(target, earlierChunkAddress)) {
            sendWhatWasRead = null;
            flush();
            send.run();
            earlierChunkAddress = lastChunkAddress;
            lastChunkAddress = context.engine().store.journal().endAddress();
        }
        if (sendWhatWasRead == null && !isReading) {
            readNext();
        }
    }

    void leftIndex(QueuedMessage queued) {
        if (queued.offset() < queue.place().progress().cursor(queued.priority())) {
            dropped.add(new MoveNotice.DroppedCopy(
                    queued, context.keys().claimOf(queue, queued).address()));
        }
    }

    void remembered(ExpiringId id) {
        newIds.add(id);
    }

    void purged() {
        dropped.clear();
        context.send(target, queue, new MoveNotice.CopiesPurged());
    }

    /** Call before the round is sealed. */
    void flush() {
        if (!dropped.isEmpty()) {
            context.send(target, queue, new MoveNotice.CopiesDropped(dropped));
            dropped.clear();
        }
        if (!newIds.isEmpty()) {
            context.send(target, queue, new MoveNotice.IdsCopied(newIds));
            newIds.clear();
        }
    }

    private long uncopiedCount() {
        return queue.levels().stream()
                .mapToLong(level -> level.tail() - cursorOf(level))
                .sum();
    }

    private long cursorOf(PriorityLevel level) {
        return Math.max(level.cursor(), queue.place().progress().cursor(level.priority()));
    }

    private void readNext() {
        IndexListing<ExpiringId> ids = oldIds;
        if (ids != null) {
            long from = nextIdOffset;
            read(() -> chunkOf(ids, from, IDS_IN_A_NOTICE), this::sendIds);
            return;
        }
        queue.levels().stream()
                .filter(level -> cursorOf(level) < level.tail())
                .findFirst()
                .ifPresent(level -> {
                    IndexListing<IndexEntry> entries = level.listing();
                    long from = cursorOf(level);
                    read(() -> chunkOf(entries, from, CHUNK_COUNT), chunk -> sendCopies(level, chunk));
                });
    }

    private <T> void read(Supplier<T> reading, Consumer<T> send) {
        isReading = true;
        context.read(reading, chunk -> {
            isReading = false;
            sendWhatWasRead = () -> send.accept(chunk);
            wake.run();
        });
    }

    private void sendIds(NavigableMap<Long, ExpiringId> chunk) {
        if (chunk.isEmpty()) {
            oldIds = null;
        } else {
            nextIdOffset = chunk.lastKey() + 1;
            context.send(target, queue, new MoveNotice.IdsCopied(List.copyOf(chunk.values())));
        }
    }

    /** Consumers may have passed the chunk meanwhile. It ends early at a page that is damaged, and is read again. */
    private void sendCopies(PriorityLevel level, NavigableMap<Long, IndexEntry> chunk) {
        long first = cursorOf(level);
        long offset = first;
        for (long bytes = 0; bytes < CHUNK_BYTES && chunk.containsKey(offset); offset++) {
            QueuedMessage queued =
                    new QueuedMessage(level.priority(), offset, Objects.requireNonNull(chunk.get(offset)));
            bytes += queued.entry().bodyBytes();
            // A hole is copied too, so that the offsets on both shards agree.
            boolean isHole = !queue.isInReadyIndex(queued);
            context.engine()
                    .outbox
                    .move(
                            target,
                            Envelope.Kind.COPY,
                            queue,
                            queued,
                            0,
                            false,
                            isHole ? KeyClaim.NONE : context.keys().claimOf(queue, queued));
            if (isHole) {
                dropped.add(new MoveNotice.DroppedCopy(queued, 0));
            }
        }
        if (offset > first) {
            context.moving().advance(queue, queue.place().progress().copiedUpTo(level.priority(), offset));
        }
        flush();
    }

    /** A page that cannot be read is skipped: usually its elements have all left the index since. */
    private static <E> NavigableMap<Long, E> chunkOf(IndexListing<E> listing, long from, int count) {
        NavigableMap<Long, E> chunk = new TreeMap<>();
        listing.forEachFrom(
                from,
                (offset, element) -> {
                    if (offset >= from) {
                        chunk.put(offset, element);
                    }
                    return chunk.size() < count;
                },
                unreadable -> {});
        return chunk;
    }
}
