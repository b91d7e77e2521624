package dev.waypost.engine.session;

import dev.waypost.engine.refusal.Refusal;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A channel's delivery tags, and the deliveries that still wait for a verdict. */
public final class Unsettled {
    private final NavigableMap<Long, Delivery> byTag = new TreeMap<>();
    private long lastTag;

    public long nextTag() {
        return ++lastTag;
    }

    public int size() {
        return byTag.size();
    }

    public void add(Delivery delivery) {
        byTag.put(delivery.tag(), delivery);
    }

    /** Removes the deliveries that a verdict names, oldest first. */
    public List<Delivery> take(long tag, boolean multiple) {
        if (multiple && tag == 0) {
            return takeAll();
        }
        Delivery named = byTag.remove(tag);
        if (named == null) {
            throw Refusal.preconditionFailed("unknown delivery tag " + Long.toUnsignedString(tag));
        }
        if (!multiple) {
            return List.of(named);
        }
        List<Delivery> taken = takeAll(byTag.headMap(tag));
        taken.add(named);
        return taken;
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
