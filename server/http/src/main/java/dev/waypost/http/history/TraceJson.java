package dev.waypost.http.history;

import static dev.waypost.http.json.Json.label;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.engine.api.fact.Actor;
import dev.waypost.engine.api.message.LastDeath;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperty;
import dev.waypost.history.trace.BodyAccess;
import dev.waypost.history.trace.MessageReader;
import dev.waypost.history.trace.MessageTrace;
import dev.waypost.history.trace.TraceEvent;
import dev.waypost.http.json.Json;
import dev.waypost.http.json.MessageJson;
import dev.waypost.store.index.IndexEntry;
import dev.waypost.store.segment.Extent;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Renders a message's trace as JSON. */
final class TraceJson {
    private static final int PREVIEW_BYTES = 200;
    private static final int MAX_BODY_BYTES = 256 << 10;
    private static final int MAX_QUEUES = 100;
    private static final int MAX_EVENTS = 2000;
    private static final int MAX_CHARACTER_BYTES = 4;

    private TraceJson() {}

    /** For a list of one queue's messages. Adds the error in that queue, and how a dead letter died. */
    static ObjectNode summary(MessageTrace trace, MessageReader messages, String queue, IndexEntry copy) {
        ObjectNode item = summary(trace, messages, queue);
        return copy.deadLetter()
                ? item.setAll(deadLetter(new MessageTrace.DeadLetter(queue, copy.extent()), messages))
                : item;
    }

    /** With a queue, the error is the one that the message had in that queue. */
    static ObjectNode summary(MessageTrace trace, MessageReader messages, @Nullable String queue) {
        ObjectNode item = summary(trace, messages);
        return queue == null ? item : item.put("error", orNull(trace.errorIn(queue, messages)));
    }

    private static ObjectNode summary(MessageTrace trace, MessageReader messages) {
        Message message = trace.message();
        MessageJson.Payload start = bodyPrefix(trace, messages, PREVIEW_BYTES);
        ObjectNode item = Json.object()
                .put("ref", String.valueOf(trace.ref()))
                .put("message_id", message.properties().text(MessageProperty.MESSAGE_ID))
                .put("correlation_id", message.properties().text(MessageProperty.CORRELATION_ID))
                .put("order_key", message.orderKeyText())
                .put("transaction_id", orNull(message.annotations().transactionId()))
                .put("exchange", message.exchange())
                .put("routing_key", message.routingKey())
                .put("state", label(trace.state()))
                .put("published_at", Json.time(trace.publishedAtMillis()))
                .put("due_at", trace.dueAtMillis() == 0 ? null : Json.time(trace.dueAtMillis()))
                .put("size", message.bodyBytes())
                .put("preview", start != null && isText(start) ? start.content() : null)
                .put("body_withheld", orNull(trace.bodyAccess().reason()))
                .put("error", orNull(trace.error()));
        ArrayNode queues = item.putArray("queues");
        trace.queues().entrySet().stream()
                .limit(MAX_QUEUES)
                .forEach(queue -> queues.addObject().put("name", queue.getKey()).put("state", label(queue.getValue())));
        return item;
    }

    static ObjectNode details(MessageTrace trace, MessageReader messages) {
        MessageJson.Payload body = bodyPrefix(trace, messages, MAX_BODY_BYTES);
        ObjectNode page = summary(trace, messages)
                .put("body", body == null ? null : body.content())
                .put("body_encoding", body == null ? null : body.encoding())
                .put("body_truncated", body != null && trace.message().bodyBytes() > MAX_BODY_BYTES);
        page.set("properties", MessageJson.json(trace.message().properties()));
        ArrayNode letters = page.putArray("dead_letters");
        trace.deadLetters().stream()
                .limit(MAX_QUEUES)
                .forEach(letter -> letters.add(deadLetter(letter, messages).put("queue", letter.queue())));
        List<TraceEvent> events = new ArrayList<>(trace.events());
        if (events.size() > MAX_EVENTS) {
            events.subList(MAX_EVENTS / 2, events.size() - MAX_EVENTS / 2).clear();
        }
        page.put("events_omitted", trace.omittedEvents() + trace.events().size() - events.size());
        return page.set("events", events(events, messages));
    }

    private static ObjectNode deadLetter(MessageTrace.DeadLetter letter, MessageReader messages) {
        LastDeath death = letter.death(messages);
        return Json.object()
                .put("letter", String.valueOf(letter.blob().address()))
                .put("died_in", death == null ? null : death.queue())
                .put("error", death == null ? null : orNull(death.error()));
    }

    private static ArrayNode events(List<TraceEvent> events, MessageReader messages) {
        ArrayNode timeline = Json.array();
        Map<String, Long> latestByQueue = new HashMap<>();
        Map<Extent, Optional<Actor>> actors = new HashMap<>();
        long latestMillis = events.isEmpty() ? 0 : events.get(0).atMillis();
        for (TraceEvent event : events) {
            Optional<Actor> actor =
                    actors.computeIfAbsent(event.by(), blob -> Optional.ofNullable(messages.actor(blob)));
            long previousMillis =
                    event.queue().isEmpty() ? latestMillis : latestByQueue.getOrDefault(event.queue(), latestMillis);
            timeline.addObject()
                    .put("type", label(event.type()))
                    .put("at", Json.time(event.atMillis()))
                    .put("after_ms", event.atMillis() - previousMillis)
                    .put("queue", orNull(event.queue()))
                    .put("consumer", orNull(actor.map(Actor::consumer).orElse("")))
                    .put("user", actor.map(Actor::user).orElse(null))
                    .put("connection", actor.map(Actor::connection).orElse(null))
                    .put("error", orNull(event.error()))
                    .put("reason", orNull(event.reason()));
            latestMillis = event.atMillis();
            latestByQueue.put(event.queue(), latestMillis);
        }
        return timeline;
    }

    /** Cuts between two UTF-8 characters, so that text stays valid. Null if the body is withheld. */
    private static MessageJson.@Nullable Payload bodyPrefix(MessageTrace trace, MessageReader messages, int maxBytes) {
        if (trace.bodyAccess() != BodyAccess.ALLOWED) {
            return null;
        }
        ByteArrayOutputStream start = new ByteArrayOutputStream();
        for (Iterator<byte[]> pieces = messages.body(trace.message()).iterator();
                start.size() <= maxBytes && pieces.hasNext(); ) {
            byte[] piece = pieces.next();
            start.write(piece, 0, Math.min(piece.length, maxBytes + 1 - start.size()));
        }
        byte[] bytes = start.toByteArray();
        int end = Math.min(bytes.length, maxBytes);
        while (end < bytes.length && end > maxBytes - MAX_CHARACTER_BYTES && (bytes[end] & 0xC0) == 0x80) {
            end--;
        }
        return MessageJson.Payload.of(Arrays.copyOf(bytes, end));
    }

    private static boolean isText(MessageJson.Payload payload) {
        return payload.encoding().equals("string") && payload.content().indexOf(0) < 0;
    }

    private static @Nullable String orNull(String text) {
        return text.isEmpty() ? null : text;
    }
}
