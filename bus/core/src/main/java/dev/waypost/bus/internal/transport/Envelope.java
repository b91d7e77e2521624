package dev.waypost.bus.internal.transport;

import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An encoded message, as the outbox and the transport see it. A relay can send it without the publisher's settings. */
@SuppressWarnings("ArrayRecordComponent")
public record Envelope(String id, String topic, Map<String, String> headers, byte[] body) {
    public @Nullable String header(String name) {
        return headers.get(name);
    }

    public boolean has(String header) {
        return headers.containsKey(header);
    }

    public Envelope with(String header, String value) {
        var more = new HashMap<>(headers);
        more.put(header, value);
        return new Envelope(id, topic, more, body);
    }

    public Envelope without(String header) {
        var fewer = new HashMap<>(headers);
        fewer.remove(header);
        return new Envelope(id, topic, fewer, body);
    }

    /** Roughly the envelope's size in memory. */
    public long sizeBytes() {
        long size = 512L + body.length;
        for (var header : headers.entrySet()) {
            size += 64L + header.getKey().length() + header.getValue().length();
        }
        return size;
    }

    /** The time until the message is due; zero if it is not delayed. */
    public Duration delayLeft() {
        String at = headers.getOrDefault(Headers.DELIVER_AT, "");
        return at.isEmpty() || !at.matches("[0-9]{1,14}")
                ? Duration.ZERO
                : Duration.ofMillis(Math.max(0, Long.parseLong(at) - System.currentTimeMillis()));
    }

    public List<String> tags() {
        return Stream.of(headers.getOrDefault(Headers.TAGS, "").split(",", -1))
                .map(String::strip)
                .filter(tag -> !tag.isEmpty())
                .toList();
    }

    /** The headers that are not reserved for the bus and the broker. */
    public Map<String, String> applicationHeaders() {
        var own = new TreeMap<>(headers);
        own.keySet().removeIf(Headers::isReserved);
        return Collections.unmodifiableMap(own);
    }
}
