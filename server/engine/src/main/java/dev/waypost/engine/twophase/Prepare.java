package dev.waypost.engine.twophase;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.engine.field.Arguments;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.field.Wire;
import dev.waypost.engine.refusal.Refusal;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The {@code x-prepare} headers of a two-phase publish. */
public record Prepare(String id, String checkQueue, long timeoutMillis) {
    public static final String ID = "x-prepare";
    static final String CHECK = "x-prepare-check";

    private static final String TIMEOUT = "x-prepare-timeout";
    private static final long DEFAULT_TIMEOUT_MILLIS = 60_000;

    /** Null for an ordinary publish. */
    public static @Nullable Prepare of(Arguments headers) {
        String id = idIn(headers);
        if (id == null) {
            headers.needs(ID, CHECK, TIMEOUT);
            return null;
        }
        String checkQueue = headers.text(CHECK);
        if (checkQueue == null) {
            throw Refusal.preconditionFailed("header '%s' needs the header '%s'".formatted(ID, CHECK));
        }
        return new Prepare(id, checkQueue, headers.number(TIMEOUT, 1, Arguments.MAX_MILLIS, DEFAULT_TIMEOUT_MILLIS));
    }

    /** An id has to fit into the {@code correlation_id} of its checks. */
    public static @Nullable String idIn(Arguments headers) {
        byte[] bytes = headers.identifier(ID);
        if (bytes == null) {
            return null;
        }
        String id = new String(bytes, UTF_8);
        if (bytes.length == 0 || bytes.length > Wire.MAX_SHORT_BYTES || !Arrays.equals(bytes, id.getBytes(UTF_8))) {
            headers.invalid(ID, "expected 1 to %d bytes of UTF-8".formatted(Wire.MAX_SHORT_BYTES));
        }
        return id;
    }

    /** Returns the headers to deliver. */
    public static FieldTable spent(FieldTable headers) {
        return headers.without(ID).without(CHECK).without(TIMEOUT);
    }
}
