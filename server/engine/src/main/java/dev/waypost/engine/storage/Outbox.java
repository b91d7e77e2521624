package dev.waypost.engine.storage;

import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperties;
import dev.waypost.engine.api.shard.Envelope;
import dev.waypost.engine.api.shard.KeyClaim;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.engine.metadata.ShardRegistry;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.runtime.FactRecorder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.index.IndexEntry;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * All that this shard has for other shards, in one durable list for each. An entry is recorded in the same round as its
 * cause, and stays until its shard has taken it. So what crosses shards is as safe as what stays on one, only later.
 *
 * <p>The list for this shard itself has what must wait until a queue has arrived here.
 */
public final class Outbox {
    /** The key of each shard's list. */
    public static final long ONLY_LIST = 0;

    private static final String NOTICE_KEY = "notice";

    private final PagedLists<Envelope> lists;
    private final FactRecorder recorder;
    private final ShardRegistry shards;
    private final MessageStore messageStore;
    private int targetMask;
    private long sentCount;
    private Runnable beforeAdding = () -> {};
    private IntConsumer whenReady = shard -> {};

    public Outbox(PagedLists<Envelope> lists, FactRecorder recorder, ShardRegistry shards, MessageStore messageStore) {
        this.lists = lists;
        this.recorder = recorder;
        this.shards = shards;
        this.messageStore = messageStore;
        lists.whenLoaded((shard, list) -> whenReady.accept((int) shard));
    }

    /** A message may be for a queue that its shard has yet to hear of, so pending metadata has to go first. */
    public void beforeEachMessage(Runnable listener) {
        beforeAdding = listener;
    }

    /** The listener is given a shard that has a new entry, or whose oldest has been read from disk. */
    public void whenReady(IntConsumer listener) {
        whenReady = listener;
    }

    /** Tells that listener of the entries that an earlier engine has left. */
    public void announceTargets() {
        targets().forEach(whenReady::accept);
    }

    /** The entry says whether the message is a dead letter in that queue. */
    public void enqueue(
            Queue queue, IndexEntry message, int priority, long ttlMillis, boolean mayBeDuplicate, KeyClaim claim) {
        beforeAdding.run();
        QueuedMessage queued = new QueuedMessage(priority, 0, message);
        add(
                queue.shard(),
                new Envelope(
                        Envelope.Kind.ENQUEUE,
                        recorder.uniqueNumber(),
                        shards.metadataVersion(),
                        queue.id(),
                        queued,
                        ttlMillis,
                        mayBeDuplicate,
                        false,
                        claim.sentFrom(message.address())));
    }

    /** For a message of a queue that is moving to that shard. Nobody waits for it. */
    public void move(
            int shard,
            Envelope.Kind kind,
            Queue queue,
            QueuedMessage queued,
            long dueAtMillis,
            boolean holdsKey,
            KeyClaim claim) {
        beforeAdding.run();
        append(
                shard,
                new Envelope(
                        kind,
                        recorder.uniqueNumber(),
                        shards.metadataVersion(),
                        queue.id(),
                        queued,
                        dueAtMillis,
                        false,
                        holdsKey,
                        claim));
    }

    public void reply(int shard, long hostId, Message reply) {
        add(shard, Envelope.Kind.REPLY, hostId, messageStore.append(reply));
    }

    public void unroutable(long hostId, IndexEntry message) {
        add(Shards.METADATA, Envelope.Kind.UNROUTABLE, hostId, message);
    }

    public void send(int shard, ShardNotice notice) {
        beforeAdding.run();
        sendToAll(IntStream.of(shard), notice);
        countSent(shard);
    }

    /** Stores the notice once. */
    public void sendToAll(IntStream targets, ShardNotice notice) {
        Encoder body = new Encoder();
        notice.writeTo(body);
        IndexEntry stored = messageStore.append(
                Message.of(ExchangeDeclaration.CONTROL, NOTICE_KEY, MessageProperties.NONE, body.toByteArray()));
        targets.forEach(shard -> add(shard, Envelope.Kind.NOTICE, 0, stored));
    }

    /** The shards that have been given an entry since the last call, other than a copy of the metadata. */
    public int takeTargetMask() {
        int mask = targetMask;
        targetMask = 0;
        return mask;
    }

    /** Counts the same entries as {@link #takeTargetMask}. */
    public long sentCount() {
        return sentCount;
    }

    /** Whether a stored message is only the form in which a notice waits. */
    public static boolean isNotice(Message message) {
        return message.exchange().equals(ExchangeDeclaration.CONTROL)
                && message.routingKey().equals(NOTICE_KEY);
    }

    /** The shards that have entries. */
    public List<Integer> targets() {
        return lists.owners().stream().map(Long::intValue).toList();
    }

    public long sizeFor(int shard) {
        return lists.size(shard, ONLY_LIST);
    }

    /** A shard's entries from the oldest on, as far as they are in memory. */
    public Stream<Envelope> upcoming(int shard) {
        return lists.peek(shard, ONLY_LIST) == null ? Stream.empty() : lists.upcoming(shard, ONLY_LIST);
    }

    /** Whether a shard has taken every entry that was added before the journal reached this address. */
    public boolean isTakenUpTo(int shard, long address) {
        Envelope oldest = lists.peek(shard, ONLY_LIST);
        return oldest == null ? sizeFor(shard) == 0 : oldest.sequence() > address;
    }

    public boolean isTakenUpTo(long address) {
        return targets().stream().allMatch(shard -> isTakenUpTo(shard, address));
    }

    /** Removes a shard's oldest entries. If a crash undoes that, they are sent again, and skipped. */
    public void remove(int shard, long count) {
        if (count > 0) {
            lists.advance(shard, ONLY_LIST, count);
        }
    }

    private void add(int shard, Envelope.Kind kind, long targetId, IndexEntry message) {
        add(
                shard,
                new Envelope(
                        kind,
                        recorder.uniqueNumber(),
                        shards.metadataVersion(),
                        targetId,
                        new QueuedMessage(0, 0, message),
                        0,
                        false,
                        false,
                        KeyClaim.NONE));
    }

    private void add(int shard, Envelope envelope) {
        if (envelope.kind() != Envelope.Kind.NOTICE) {
            countSent(shard);
        }
        append(shard, envelope);
    }

    private void append(int shard, Envelope envelope) {
        lists.append(shard, ONLY_LIST, envelope, true);
        whenReady.accept(shard);
    }

    private void countSent(int shard) {
        targetMask |= 1 << shard;
        sentCount++;
    }
}
