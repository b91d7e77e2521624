package dev.waypost.engine.feature.twophase;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.engine.api.message.ArgumentReader;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.engine.api.refusal.Refusal;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The {@code x-prepare} headers of a two-phase publish. */
public record PrepareHeaders(String id, String checkQueue, long timeoutMillis) {
    public static final String ID = "x-prepare";
    static final String CHECK = "x-prepare-check";

    private static final String TIMEOUT = "x-prepare-timeout";
    private static final long DEFAULT_TIMEOUT_MILLIS = 60_000;

    /** Null for an ordinary publish. */
    public static @Nullable PrepareHeaders of(ArgumentReader headers) {
        String id = idIn(headers);
        if (id == null) {
            headers.requireFor(ID, CHECK, TIMEOUT);
            return null;
        }
        String checkQueue = headers.text(CHECK);
        if (checkQueue == null) {
            throw Refusal.preconditionFailed("header '%s' needs the header '%s'".formatted(ID, CHECK));
        }
        return new PrepareHeaders(
                id, checkQueue, headers.number(TIMEOUT, 1, ArgumentReader.MAX_MILLIS, DEFAULT_TIMEOUT_MILLIS));
    }

    /** An id has to fit into the {@code correlation_id} of its checks. */
    public static @Nullable String idIn(ArgumentReader headers) {
        byte[] bytes = headers.identifier(ID);
        if (bytes == null) {
            return null;
        }
        String id = new String(bytes, UTF_8);
        if (bytes.length == 0
                || bytes.length > WireStrings.MAX_SHORT_BYTES
                || !Arrays.equals(bytes, id.getBytes(UTF_8))) {
            headers.invalid(ID, "expected 1 to %d bytes of UTF-8".formatted(WireStrings.MAX_SHORT_BYTES));
        }
        return id;
    }

    /** Returns the headers to deliver. */
    public static FieldTable removeFrom(FieldTable headers) {
        return headers.without(ID).without(CHECK).without(TIMEOUT);
    }
}
