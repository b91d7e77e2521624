package dev.waypost.engine.simulation;

import dev.waypost.engine.client.Request;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** One channel, as far as the broker's answers have shown it. */
final class ChannelState {
    final NavigableMap<Long, Copy> unsettled = new TreeMap<>();
    final Map<String, Request.Consume> consumers = new HashMap<>();

    boolean confirming;
    long publishedCount;
    long lastNacked;
    final NavigableMap<Long, List<Copy>> unconfirmed = new TreeMap<>();

    boolean transactional;
    final List<Copy> uncommitted = new ArrayList<>();
    final List<Settlement> uncommittedSettlements = new ArrayList<>();

    /** Removes the deliveries that an ack, nack or reject names. */
    List<Settlement> take(Request.Settle settle) {
        long tag = settle.deliveryTag();
        Map<Long, Copy> named = unsettled.subMap(settle.multiple() ? 0 : tag, true, tag, true);
        List<Settlement> taken = new ArrayList<>();
        named.forEach((each, copy) -> taken.add(new Settlement(each, copy, settle.verdict())));
        named.clear();
        return taken;
    }

    void rollBack() {
        uncommitted.clear();
        uncommittedSettlements.forEach(settlement -> unsettled.put(settlement.tag(), settlement.copy()));
        uncommittedSettlements.clear();
    }

    record Settlement(long tag, Copy copy, Request.Verdict verdict) {}
}
