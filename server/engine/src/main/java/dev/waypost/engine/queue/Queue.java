package dev.waypost.engine.queue;

import dev.waypost.engine.budget.StateMemory;
import dev.waypost.engine.field.Arguments;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.refusal.Resource;
import dev.waypost.engine.tally.Tally;
import dev.waypost.store.checkpoint.Sweep;
import dev.waypost.store.index.Entry;
import dev.waypost.store.index.Index;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One queue's messages. Only facts change them, on the engine's thread.
 *
 * <p>A message is <em>ready</em> if it is in a ready index or requeued, and <em>queued</em> if it is ready or parked.
 * It is <em>in flight</em> if it is unacked, requeued or waiting to be dead-lettered: those are objects on the heap.
 */
public final class Queue {
    /** The heap of each priority level above the lowest, from its first message on. */
    public static final int LEVEL_BYTES = 800;

    /** The heap of a queue, including its lowest priority level, its timers and its counters. */
    private static final int QUEUE_BYTES = 1850;

    private static final QueueSettings PLAIN = QueueSettings.of(Arguments.accepted(FieldTable.EMPTY));

    private final long id;
    private final String host;
    private final QueueDeclaration declaration;
    private final Tally tally;
    private final StateMemory.Account memory;
    private final BiFunction<Queue, Integer, Index<Entry>> newIndex;
    /** Highest priority first, each made when its first message arrives. */
    private final List<Lane> lanes = new ArrayList<>(1);

    private final Map<Place, Reason> dying = new LinkedHashMap<>();
    private final long declaredTtlMillis;
    private final Sweep<Queue>.Member checkpointed;

    private QueueSettings settings;
    private TtlRaises ttlRaises = TtlRaises.NONE;
    private boolean brokersOwn;
    private long policyHash;
    private long queuedCount;
    private long deadLetterCount;
    private long queuedBytes;
    private long leftLineCount;
    private int ledgerSize;
    private boolean deleted;
    // The run queue's flags. They are fields here because they are checked for every message.
    boolean touched;
    boolean deferred;

    Queue(
            long id,
            String host,
            QueueDeclaration declaration,
            Tally tally,
            StateMemory.Account memory,
            BiFunction<Queue, Integer, Index<Entry>> newIndex,
            Sweep<Queue> sweep) {
        this.tally = tally;
        this.id = id;
        this.host = host;
        this.declaration = declaration;
        this.settings = declaration.arguments().equals(FieldTable.EMPTY)
                ? PLAIN
                : QueueSettings.of(Arguments.accepted(declaration.arguments()));
        this.declaredTtlMillis = settings.messageTtlMillis();
        this.brokersOwn = OwnQueues.looksLikeOne(declaration);
        this.newIndex = newIndex;
        this.memory = memory;
        memory.add(memoryBytes(host, declaration));
        this.checkpointed = sweep.add(this);
    }

    /** The heap that such a queue takes while it has one priority level. Its settings copy some of its arguments. */
    public static long memoryBytes(String host, QueueDeclaration declaration) {
        return QUEUE_BYTES
                + 2L * (host.length() + declaration.name().length())
                + 3L * declaration.arguments().bytes().length;
    }

    public long id() {
        return id;
    }

    public String host() {
        return host;
    }

    public String name() {
        return declaration.name();
    }

    public String deadQueueName() {
        return OwnQueues.deadQueueOf(name());
    }

    public Resource resource() {
        return Resource.queue(name(), host);
    }

    public QueueDeclaration declaration() {
        return declaration;
    }

    public boolean isDurable() {
        return declaration.durable();
    }

    public QueueSettings settings() {
        return settings;
    }

    /** Whether its time to live comes from a policy, and so may be raised or removed. */
    public boolean hasPolicyTtl() {
        return settings.messageTtlMillis() < declaredTtlMillis;
    }

    /**
     * Identifies the policy that was last applied, so that a start need not match every pattern again. 0 if unknown.
     */
    public long policyHash() {
        return policyHash;
    }

    public TtlRaises ttlRaises() {
        return ttlRaises;
    }

    /** Whether it is one of the {@link OwnQueues}. */
    public boolean isBrokersOwn() {
        return brokersOwn;
    }

    /** Whether no message is queued or in flight. */
    public boolean isEmpty() {
        return queuedCount == 0 && ledgerSize == 0;
    }

    public Tally tally() {
        return tally;
    }

    /** The memory account of the queue's virtual host. */
    public StateMemory.Account memory() {
        return memory;
    }

    /** The highest priority level, up to the given one, that exists already and so takes no further memory. */
    public int openLevelUpTo(int priority) {
        for (Lane lane : lanes) {
            if (lane.priority() <= priority) {
                return lane.priority();
            }
        }
        return 0;
    }

    /** How many of the queued messages are dead letters. */
    public long deadLetterCount() {
        return deadLetterCount;
    }

    public boolean isDeleted() {
        return deleted;
    }

    public long queuedCount() {
        return queuedCount;
    }

    /** The total body size of the queued messages. */
    public long queuedBytes() {
        return queuedBytes;
    }

    /** How many of the queued messages wait for their order keys. */
    public long blockedCount() {
        return sumOverParking(parking -> parking.blocked().size());
    }

    /** How many of the queued messages wait for a retry. */
    public long retryingCount() {
        return sumOverParking(parking -> parking.retrying().size());
    }

    public long retryingBytes() {
        return sumOverParking(Parking::retryingBytes);
    }

    /** The offset of the first message in a priority level's ready index. */
    public long cursor(int priority) {
        return lane(priority).line().head();
    }

    /** Highest priority first. The caller must not change the list. */
    public List<Lane> lanes() {
        return lanes;
    }

    public boolean hasReady() {
        for (int i = 0; i < lanes.size(); i++) {
            if (lanes.get(i).hasReady()) {
                return true;
            }
        }
        return false;
    }

    /** The next ready message. Null if there is none, or while its index entry is being read from disk. */
    public @Nullable Place head() {
        return settings.priorities().head(lanes, leftLineCount);
    }

    public boolean isInLine(Place place) {
        return lane(place.priority()).line().contains(place.offset());
    }

    /** Timers and paged lists can outlive a message that is purged or expires, so their owners check this first. */
    public boolean isQueued(Place place) {
        return !deleted && lane(place.priority()).isQueued(place.offset());
    }

    public boolean isParked(Place place) {
        return !deleted && lane(place.priority()).isParked(place.offset());
    }

    /** The message with the offset that it would get if it were enqueued now. */
    public Place nextPlace(int priority, Entry entry) {
        return new Place(priority, lane(priority).line().tail(), entry);
    }

    /** Whether a message that is enqueued now would expire before some message ahead of it. */
    public boolean wouldExpireOutOfTurn(int priority, Entry entry) {
        return entry.expires()
                && entry.expiresAtMillis()
                        < Math.max(lane(priority).line().latestExpiryMillis(), ttlRaises.latestExpiryMillis());
    }

    /** The ready messages of a priority level in order, as far as their entries are in memory. */
    public Stream<Entry> upcoming(int priority) {
        return lane(priority).upcoming();
    }

    public List<Place> out() {
        return lanes.stream().flatMap(lane -> lane.out().stream()).toList();
    }

    public int returnedCount() {
        return lanes.stream().mapToInt(lane -> lane.returned().size()).sum();
    }

    /** The messages that wait to be dead-lettered, oldest first. The caller must not change the map. */
    public Map<Place, Reason> dying() {
        return dying;
    }

    /** How many messages are unacked, requeued or waiting to be dead-lettered. */
    int ledgerSize() {
        return ledgerSize;
    }

    void beforeChange() {
        checkpointed.beforeChange();
    }

    void append(int priority, Entry entry) {
        lane(priority).line().append(entry);
        countQueued(1, entry);
    }

    /** Removes a message, whatever its delivery state. */
    void take(Place place) {
        Lane lane = lane(place.priority());
        long offset = place.offset();
        if (lane.line().contains(offset)) {
            lane.line().remove(offset);
            leftLineCount++;
            countQueued(-1, place.entry());
        } else if (lane.takeFromOut(offset) || (!dying.isEmpty() && dying.remove(place) != null)) {
            ledgerSize--;
        } else if (lane.takeFromReturned(offset)) {
            ledgerSize--;
            countQueued(-1, place.entry());
        } else if (lane.takeFromParked(place)) {
            countQueued(-1, place.entry());
        } else {
            throw new IllegalStateException(place + " is not in " + resource());
        }
    }

    void put(Place place, Standing standing, Reason reason) {
        switch (standing) {
            case OUT -> lane(place.priority()).putOut(place);
            case RETURNED -> lane(place.priority()).putReturned(place);
            case PARKED -> lane(place.priority()).putParked(place, reason.cause() == Cause.BLOCKED);
            case DYING -> dying.put(place, reason);
            case GONE -> {}
        }
        if (standing == Standing.RETURNED || standing == Standing.PARKED) {
            countQueued(1, place.entry());
        }
        if (standing != Standing.GONE && standing != Standing.PARKED) {
            ledgerSize++;
        }
    }

    void purge() {
        ledgerSize -= returnedCount();
        lanes.forEach(Lane::purge);
        restoreCounts(0, 0, 0);
    }

    void delete() {
        checkpointed.remove();
        purge();
        long levels = lanes.stream().filter(lane -> lane.priority() > 0).count();
        memory.add(-memoryBytes(host, declaration) - levels * LEVEL_BYTES);
        lanes.clear();
        dying.clear();
        ledgerSize = 0;
        deleted = true;
    }

    void reconfigure(QueueSettings changed) {
        settings = changed;
    }

    void setTtlRaises(TtlRaises raises) {
        ttlRaises = raises;
    }

    void setPolicyHash(long hash) {
        policyHash = hash;
    }

    void setBrokersOwn(boolean isOwn) {
        brokersOwn = isOwn;
    }

    void restore(List<Lane.State> states, long count, long bytes, long deadLetters) {
        states.forEach(state -> lane(state.priority()).restore(state));
        restoreCounts(count, bytes, deadLetters);
    }

    private void restoreCounts(long count, long bytes, long deadLetters) {
        deadLetterCount = deadLetters;
        queuedCount = count;
        queuedBytes = bytes;
    }

    private void countQueued(int sign, Entry entry) {
        queuedCount += sign;
        deadLetterCount += entry.deadLetter() ? sign : 0;
        queuedBytes += (long) sign * entry.bodyBytes();
    }

    private long sumOverParking(ToLongFunction<Parking> measure) {
        long sum = 0;
        for (Lane lane : lanes) {
            sum += measure.applyAsLong(lane.parking());
        }
        return sum;
    }

    private Lane lane(int priority) {
        int at = 0;
        while (at < lanes.size() && lanes.get(at).priority() > priority) {
            at++;
        }
        if (at == lanes.size() || lanes.get(at).priority() != priority) {
            lanes.add(at, new Lane(priority, newIndex.apply(this, priority)));
            memory.add(priority > 0 ? LEVEL_BYTES : 0);
        }
        return lanes.get(at);
    }
}
