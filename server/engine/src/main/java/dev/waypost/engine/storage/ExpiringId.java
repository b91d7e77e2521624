package dev.waypost.engine.storage;

import dev.waypost.engine.api.message.IdHash;
import dev.waypost.store.index.ElementLayout;

/** An id, a value that goes with it, and the time from which both may be removed. */
public record ExpiringId(IdHash id, long value, long expiresAtMillis) {
    public static final ElementLayout<ExpiringId> LAYOUT = new ElementLayout<>(
            4 * Long.BYTES,
            (it, out) -> out.putLong(it.id.high())
                    .putLong(it.id.low())
                    .putLong(it.value)
                    .putLong(it.expiresAtMillis),
            in -> new ExpiringId(new IdHash(in.getLong(), in.getLong()), in.getLong(), in.getLong()));
}
