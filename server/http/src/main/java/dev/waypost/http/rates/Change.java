package dev.waypost.http.rates;

import dev.waypost.engine.tally.Count;
import dev.waypost.engine.tally.Tallies;
import dev.waypost.engine.tally.Tally;

/** How a set of counters grew between two samples. */
public record Change(Tally before, Tally after, long millis) {
    static final Tally NOTHING = new Tallies().of("");
    static final Change NONE = new Change(NOTHING, NOTHING, 1);

    public double perSecond(Count count) {
        return (after.of(count) - before.of(count)) * 1000.0 / millis;
    }

    long waitsIn(int bucket) {
        return after.waitsIn(bucket) - before.waitsIn(bucket);
    }
}
