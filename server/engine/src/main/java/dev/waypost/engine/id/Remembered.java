package dev.waypost.engine.id;

import dev.waypost.store.index.Layout;

/** An id, a value that goes with it, and the time from which both may be removed. */
public record Remembered(Fingerprint id, long value, long untilMillis) {
    public static final Layout<Remembered> LAYOUT = Layout.of(
            4 * Long.BYTES,
            (it, out) -> out.putLong(it.id.high())
                    .putLong(it.id.low())
                    .putLong(it.value)
                    .putLong(it.untilMillis),
            in -> new Remembered(new Fingerprint(in.getLong(), in.getLong()), in.getLong(), in.getLong()));
}
