package dev.waypost.engine.session;

import dev.waypost.engine.api.budget.MemoryAccount;
import dev.waypost.engine.api.budget.MemoryCharge;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.queue.CompressedLongSet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** A channel's unacked deliveries by tag, and the counter of its delivery tags. */
public final class UnackedDeliveries {
    /** The heap of one slot of the hash table. The table never shrinks, so its largest size is charged. */
    private static final int SLOT_BYTES = 8;

    private static final int REVOKED_BYTES = 2;

    private final MemoryCharge charge;
    private final Map<Long, Delivery> byTag = new HashMap<>();
    /** Tags that the broker has taken back after a timeout. A late ack or nack for such a tag is ignored. */
    private final CompressedLongSet revoked = new CompressedLongSet();

    private int slotCount = 16;
    private long lastTag;
    /** Which tags up to this one were revoked is known only to an earlier leader, so any of them may have been. */
    private long lastInheritedTag;
    /** No unacked delivery has this tag or a lower one. */
    private long settledUpTo;

    UnackedDeliveries(MemoryAccount account) {
        this.charge = new MemoryCharge(account);
    }

    public long nextTag() {
        return ++lastTag;
    }

    public long lastTag() {
        return lastTag;
    }

    /** For a channel on which an earlier leader has used the tags up to this one. */
    public void resumeAfter(long tag) {
        lastTag = tag;
        lastInheritedTag = tag;
        settledUpTo = tag;
    }

    public int size() {
        return byTag.size();
    }

    public List<Delivery> all() {
        return upTo(lastTag, byTag::get);
    }

    public @Nullable Delivery find(long tag) {
        return byTag.get(tag);
    }

    public void add(Delivery delivery) {
        byTag.put(delivery.tag(), delivery);
        settledUpTo = Math.min(settledUpTo, delivery.tag() - 1);
        if (byTag.size() > slotCount) {
            slotCount *= 2;
            updateCharge();
        }
    }

    public void restartTimeout(Delivery delivery, long nowMillis) {
        add(new Delivery(delivery.tag(), delivery.queue(), delivery.queued(), delivery.subscription(), nowMillis));
    }

    public void revoke(Delivery delivery) {
        byTag.remove(delivery.tag());
        revoked.add(delivery.tag());
        updateCharge();
    }

    /** Removes the deliveries that an ack or a nack names, oldest first. */
    public List<Delivery> take(long tag, boolean multiple) {
        if (multiple && tag == 0) {
            return takeAll();
        }
        if (!multiple) {
            Delivery named = byTag.remove(tag);
            if (named != null) {
                return List.of(named);
            }
        }
        if (!byTag.containsKey(tag) && !revoked.contains(tag) && (tag <= 0 || tag > lastInheritedTag)) {
            throw unknownTag(tag);
        }
        return multiple ? takeUpTo(tag) : List.of();
    }

    public static Refusal unknownTag(long tag) {
        return Refusal.preconditionFailed("unknown delivery tag " + Long.toUnsignedString(tag));
    }

    /** As {@link #take}, for a tag that a router has checked, and that may have been taken back since. */
    public List<Delivery> takeIfPresent(long tag, boolean multiple) {
        if (multiple) {
            return takeUpTo(tag);
        }
        Delivery named = byTag.remove(tag);
        return named == null ? List.of() : List.of(named);
    }

    /** Removes those of these deliveries that have not been revoked. */
    public List<Delivery> takeRemaining(List<Delivery> deliveries) {
        return deliveries.stream()
                .map(delivery -> byTag.remove(delivery.tag()))
                .filter(Objects::nonNull)
                .toList();
    }

    public List<Delivery> takeAll() {
        return takeUpTo(lastTag);
    }

    /** The channel has ended. */
    void close() {
        charge.set(0);
    }

    private void updateCharge() {
        charge.set((long) slotCount * SLOT_BYTES + revoked.size() * REVOKED_BYTES);
    }

    private List<Delivery> takeUpTo(long tag) {
        List<Delivery> taken = upTo(tag, byTag::remove);
        settledUpTo = Math.max(settledUpTo, tag);
        return taken;
    }

    /** Oldest first. Counting through the tags is quicker than sorting them, unless single acks have left gaps. */
    private List<Delivery> upTo(long last, LongFunction<@Nullable Delivery> fetch) {
        List<Delivery> found = new ArrayList<>();
        LongConsumer visit = tag -> {
            Delivery delivery = fetch.apply(tag);
            if (delivery != null) {
                found.add(delivery);
            }
        };
        if (last - settledUpTo <= byTag.size()) {
            LongStream.rangeClosed(settledUpTo + 1, last).forEach(visit);
        } else {
            List.copyOf(byTag.keySet()).stream()
                    .filter(tag -> tag <= last)
                    .sorted()
                    .forEach(visit::accept);
        }
        return found;
    }
}
