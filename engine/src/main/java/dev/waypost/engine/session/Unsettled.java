package dev.waypost.engine.session;

import dev.waypost.engine.queue.Numbers;
import dev.waypost.engine.refusal.Refusal;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A channel's delivery tags, and the deliveries that still wait for a verdict. */
public final class Unsettled {
    private final NavigableMap<Long, Delivery> byTag = new TreeMap<>();
    /** Settled without the client's verdict, which may still come and is then harmless. */
    private final Numbers revoked = new Numbers();

    private long lastTag;

    public long nextTag() {
        return ++lastTag;
    }

    public int size() {
        return byTag.size();
    }

    public List<Delivery> all() {
        return List.copyOf(byTag.values());
    }

    public @Nullable Delivery find(long tag) {
        return byTag.get(tag);
    }

    public void add(Delivery delivery) {
        byTag.put(delivery.tag(), delivery);
    }

    public void restartTimeout(Delivery delivery, long nowMillis) {
        add(new Delivery(delivery.tag(), delivery.queue(), delivery.place(), delivery.subscription(), nowMillis));
    }

    public void revoke(Delivery delivery) {
        byTag.remove(delivery.tag());
        revoked.add(delivery.tag());
    }

    /** Removes the deliveries that a verdict names, oldest first. */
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
        if (!byTag.containsKey(tag) && !revoked.contains(tag)) {
            throw Refusal.preconditionFailed("unknown delivery tag " + Long.toUnsignedString(tag));
        }
        return multiple ? takeAll(byTag.headMap(tag, true)) : List.of();
    }

    /** Removes those of these deliveries that have not been revoked. */
    public List<Delivery> takeRemaining(List<Delivery> deliveries) {
        return deliveries.stream()
                .map(delivery -> byTag.remove(delivery.tag()))
                .filter(Objects::nonNull)
                .toList();
    }

    public List<Delivery> takeAll() {
        return takeAll(byTag);
    }

    private static List<Delivery> takeAll(Map<Long, Delivery> deliveries) {
        List<Delivery> taken = new ArrayList<>();
        for (Iterator<Delivery> next = deliveries.values().iterator(); next.hasNext(); next.remove()) {
            taken.add(next.next());
        }
        return taken;
    }
}
