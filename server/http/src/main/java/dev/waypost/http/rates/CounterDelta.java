package dev.waypost.http.rates;

import dev.waypost.engine.api.view.Counter;
import dev.waypost.engine.api.view.HostCounters;
import dev.waypost.engine.api.view.MessageCounters;

/** How a set of counters grew between two samples. */
record CounterDelta(MessageCounters before, MessageCounters after, long millis) {
    static final MessageCounters NOTHING = new HostCounters().of("");
    static final CounterDelta NONE = new CounterDelta(NOTHING, NOTHING, 1);

    double perSecond(Counter counter) {
        return (after.of(counter) - before.of(counter)) * 1000.0 / millis;
    }

    long waitsIn(int bucket) {
        return after.waitsIn(bucket) - before.waitsIn(bucket);
    }
}
