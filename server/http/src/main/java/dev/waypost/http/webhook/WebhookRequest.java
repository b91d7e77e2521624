package dev.waypost.http.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.broker.Version;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.message.IdHash;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperties;
import dev.waypost.engine.api.message.MessageProperty;
import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.http.route.Reply;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The signed HTTP request for one delivery attempt of one message. */
record WebhookRequest(Map<String, String> headers, ByteBuffer body) {
    /** The specification forbids a full stop, which would make the signed text ambiguous. */
    private static final Pattern PLAIN_ID = Pattern.compile("[\\p{Graph}&&[^.]]+");

    private static final Pattern PRINTABLE = Pattern.compile("\\p{Graph}(\\p{Print}*\\p{Graph})?");

    static WebhookRequest of(Event.Delivered delivery, List<WebhookSigner> signers, long epochSeconds) {
        Message message = delivery.message();
        MessageProperties properties = message.properties();
        byte[] body = WireStrings.copy(message.inlineBody());
        String id = idOf(delivery, body);
        Map<String, String> headers = new LinkedHashMap<>();
        headers.put("User-Agent", "Waypost/" + Version.CURRENT);
        headers.put(
                "Content-Type",
                matching(PRINTABLE, properties.text(MessageProperty.CONTENT_TYPE))
                        .orElse("application/octet-stream"));
        matching(PRINTABLE, properties.text(MessageProperty.CONTENT_ENCODING))
                .ifPresent(text -> headers.put("Content-Encoding", text));
        headers.put("webhook-id", id);
        headers.put("webhook-timestamp", String.valueOf(epochSeconds));
        headers.put(
                "webhook-signature",
                signers.stream()
                        .map(signer -> signer.sign(id, epochSeconds, body))
                        .collect(Collectors.joining(" ")));
        putEncoded(headers, "waypost-exchange", message.exchange().getBytes(UTF_8));
        putEncoded(headers, "waypost-routing-key", message.routingKey().getBytes(UTF_8));
        putEncoded(headers, "waypost-message-id", properties.bytes(MessageProperty.MESSAGE_ID));
        putEncoded(headers, "waypost-correlation-id", properties.bytes(MessageProperty.CORRELATION_ID));
        putEncoded(headers, "waypost-type", properties.bytes(MessageProperty.TYPE));
        return new WebhookRequest(headers, ByteBuffer.wrap(body));
    }

    /** The same at each attempt. Two messages share an id only if their publishers gave them the same message id. */
    private static String idOf(Event.Delivered delivery, byte[] body) {
        byte[] given = delivery.message().properties().bytes(MessageProperty.MESSAGE_ID);
        if (given != null && given.length > 0) {
            return matching(PLAIN_ID, new String(given, UTF_8)).orElseGet(() -> "msg_" + digest(given));
        }
        // The body's digest is included, because a broker with another data folder uses the same refs again.
        return "msg_" + delivery.ref() + "_" + digest(body);
    }

    private static String digest(byte[] bytes) {
        IdHash hash = IdHash.of(bytes);
        return "%016x%016x".formatted(hash.high(), hash.low());
    }

    private static Optional<String> matching(Pattern pattern, @Nullable String text) {
        return Optional.ofNullable(text).filter(pattern.asMatchPredicate());
    }

    private static void putEncoded(Map<String, String> headers, String name, byte @Nullable [] value) {
        if (value != null && value.length > 0) {
            headers.put(name, Reply.percentEncode(value));
        }
    }
}
