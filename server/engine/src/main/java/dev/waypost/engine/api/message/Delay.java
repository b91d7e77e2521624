package dev.waypost.engine.api.message;

import static java.util.Objects.requireNonNull;

import dev.waypost.store.codec.Encoder;
import org.jspecify.annotations.Nullable;

/** The delay that a message's headers ask for. If they name more than one time, the latest counts. */
public record Delay(long afterMillis, long atMillis) {
    public static final Delay NONE = new Delay(0, 0);
    public static final String IN = "x-deliver-in";
    public static final String AT = "x-deliver-at";

    /** Read only on an exchange of the delayed type, since Spring passes it on when it republishes. */
    private static final String PLUGIN_HEADER = "x-delay";

    public static Delay of(ArgumentReader headers, boolean onDelayedExchange, long nowMillis, long maxMillis) {
        long in = headers.time(IN, maxMillis, "max-delay");
        long at = headers.time(AT, nowMillis + maxMillis, "max-delay");
        long plugin = onDelayedExchange ? headers.time(PLUGIN_HEADER, maxMillis, "max-delay") : 0;
        return new Delay(Math.max(in, plugin), at);
    }

    /** Whether a message with these headers has to wait at any exchange of the delayed type that it reaches. */
    public static boolean awaitsDelayedExchange(FieldTable headers) {
        return !headers.isEmpty() && pluginMillis(headers) > 0;
    }

    /** The {@code x-delay} of a message that the broker routes itself: capped, as no publisher can be refused. */
    public static Delay atDelayedExchange(FieldTable headers, long maxMillis) {
        return new Delay(Math.min(pluginMillis(headers), maxMillis), 0);
    }

    /** The headers to deliver. A consumer can republish them without the message being delayed again. */
    public static FieldTable withoutDelay(FieldTable headers, boolean onDelayedExchange) {
        FieldTable kept = headers.get(IN) == null ? headers : headers.without(IN);
        long plugin = onDelayedExchange ? pluginMillis(headers) : 0;
        return plugin > 0 ? kept.with(PLUGIN_HEADER, FieldValue.of(-plugin)) : kept;
    }

    public boolean isPendingAt(long nowMillis) {
        return afterMillis > 0 || atMillis > nowMillis;
    }

    private static long pluginMillis(FieldTable headers) {
        return ArgumentReader.lenient(headers).time(PLUGIN_HEADER, Long.MAX_VALUE, "");
    }

    /** The id under which a stored, delayed message can be cancelled, if it has one. */
    public static @Nullable IdHash idOf(Message message) {
        byte[] messageId = message.properties().bytes(MessageProperty.MESSAGE_ID);
        return messageId == null
                ? null
                : idOf(requireNonNull(message.annotations().pendingRoute()).hostId(), message.exchange(), messageId);
    }

    /** The exchange is part of it, so that a user can cancel only what they could have published. */
    public static IdHash idOf(long hostId, String exchange, byte[] messageId) {
        return IdHash.of(
                new Encoder().number(hostId).text(exchange).bytes(messageId).toByteArray());
    }
}
