package dev.waypost.engine.simulation;

import dev.waypost.engine.api.client.Request;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** One channel, as far as the broker's answers have shown it. */
final class ModelChannel {
    final NavigableMap<Long, ModelCopy> unacked = new TreeMap<>();
    final Map<String, Request.Consume> consumers = new HashMap<>();

    boolean confirming;
    long publishedCount;
    long lastNacked;
    final NavigableMap<Long, List<ModelCopy>> unconfirmed = new TreeMap<>();

    boolean transactional;
    final List<ModelCopy> uncommitted = new ArrayList<>();
    final List<Settlement> uncommittedSettlements = new ArrayList<>();

    /** Removes the deliveries that an ack, nack or reject names. */
    List<Settlement> take(Request.Settle settle) {
        long tag = settle.deliveryTag();
        Map<Long, ModelCopy> named = unacked.subMap(settle.multiple() ? 0 : tag, true, tag, true);
        List<Settlement> taken = new ArrayList<>();
        named.forEach((each, copy) -> taken.add(new Settlement(each, copy, settle.ackType())));
        named.clear();
        return taken;
    }

    void rollBack() {
        uncommitted.clear();
        uncommittedSettlements.forEach(settlement -> unacked.put(settlement.tag(), settlement.copy()));
        uncommittedSettlements.clear();
    }

    record Settlement(long tag, ModelCopy copy, Request.AckType ackType) {}
}
