package dev.waypost.http.history;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.engine.chronicle.Party;
import dev.waypost.engine.deadletter.Death;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Property;
import dev.waypost.engine.shelf.Shelf;
import dev.waypost.history.story.BodyAccess;
import dev.waypost.history.story.Contents;
import dev.waypost.history.story.Event;
import dev.waypost.history.story.Story;
import dev.waypost.http.json.Json;
import dev.waypost.http.json.Messages;
import dev.waypost.store.index.Entry;
import dev.waypost.store.segment.Extent;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Renders a message's trace as JSON. */
final class Stories {
    private static final int PREVIEW_BYTES = 200;
    private static final int MAX_BODY_BYTES = 256 << 10;
    private static final int MAX_QUEUES = 100;
    private static final int MAX_EVENTS = 2000;
    private static final int MAX_CHARACTER_BYTES = 4;

    private Stories() {}

    /**
     * For a list of one queue's messages. Adds the error in that queue and, for a dead letter, the fields of its death.
     */
    static ObjectNode item(Story story, Contents contents, String queue, Entry copy) {
        ObjectNode item = item(story, contents, queue);
        return copy.deadLetter() ? item.setAll(letter(new Story.DeadLetter(queue, copy.extent()), contents)) : item;
    }

    /** With a queue, the error is the one that the message had in that queue. */
    static ObjectNode item(Story story, Contents contents, @Nullable String queue) {
        ObjectNode item = item(story, contents);
        return queue == null ? item : item.put("error", orNull(story.errorIn(queue, contents)));
    }

    private static ObjectNode item(Story story, Contents contents) {
        Message message = story.message();
        Messages.Payload start = startOf(story, contents, PREVIEW_BYTES);
        ObjectNode item = Json.object()
                .put("ref", String.valueOf(story.ref()))
                .put("message_id", message.properties().text(Property.MESSAGE_ID))
                .put("correlation_id", message.properties().text(Property.CORRELATION_ID))
                .put("order_key", Shelf.orderKeyText(message))
                .put("transaction_id", orNull(message.notes().transactionId()))
                .put("exchange", message.exchange())
                .put("routing_key", message.routingKey())
                .put("state", word(story.state()))
                .put("published_at", Json.time(story.publishedAtMillis()))
                .put("due_at", story.dueAtMillis() == 0 ? null : Json.time(story.dueAtMillis()))
                .put("size", message.bodyBytes())
                .put("preview", start != null && isText(start) ? start.content() : null)
                .put("body_withheld", orNull(story.bodyAccess().reason()))
                .put("error", orNull(story.error()));
        return item.set(
                "queues",
                Json.array(
                        story.queues().entrySet().stream().limit(MAX_QUEUES).toList(),
                        queue -> Json.object().put("name", queue.getKey()).put("state", word(queue.getValue()))));
    }

    static ObjectNode page(Story story, Contents contents) {
        Messages.Payload body = startOf(story, contents, MAX_BODY_BYTES);
        ObjectNode page = item(story, contents)
                .put("body", body == null ? null : body.content())
                .put("body_encoding", body == null ? null : body.encoding())
                .put("body_truncated", body != null && story.message().bodyBytes() > MAX_BODY_BYTES);
        page.set("properties", Messages.json(story.message().properties()));
        page.set(
                "dead_letters",
                Json.array(
                        story.deadLetters().stream().limit(MAX_QUEUES).toList(),
                        letter -> letter(letter, contents).put("queue", letter.queue())));
        List<Event> events = new ArrayList<>(story.events());
        if (events.size() > MAX_EVENTS) {
            events.subList(MAX_EVENTS / 2, events.size() - MAX_EVENTS / 2).clear();
        }
        page.put("events_omitted", story.omittedEvents() + story.events().size() - events.size());
        return page.set("events", events(events, contents));
    }

    static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    private static ObjectNode letter(Story.DeadLetter letter, Contents contents) {
        Death death = letter.death(contents);
        return Json.object()
                .put("letter", String.valueOf(letter.blob().address()))
                .put("died_in", death == null ? null : death.queue())
                .put("error", death == null ? null : orNull(death.error()));
    }

    private static ArrayNode events(List<Event> events, Contents contents) {
        ArrayNode timeline = Json.array();
        Map<String, Long> latestByQueue = new HashMap<>();
        Map<Extent, Optional<Party>> parties = new HashMap<>();
        long latestMillis = events.isEmpty() ? 0 : events.get(0).atMillis();
        for (Event event : events) {
            Optional<Party> party =
                    parties.computeIfAbsent(event.by(), blob -> Optional.ofNullable(contents.party(blob)));
            timeline.addObject()
                    .put("type", word(event.type()))
                    .put("at", Json.time(event.atMillis()))
                    .put(
                            "after_ms",
                            event.atMillis()
                                    - (event.queue().isEmpty()
                                            ? latestMillis
                                            : latestByQueue.getOrDefault(event.queue(), latestMillis)))
                    .put("queue", orNull(event.queue()))
                    .put("consumer", orNull(party.map(Party::consumer).orElse("")))
                    .put("user", party.map(Party::user).orElse(null))
                    .put("connection", party.map(Party::connection).orElse(null))
                    .put("error", orNull(event.error()))
                    .put("reason", orNull(event.reason()));
            latestMillis = event.atMillis();
            latestByQueue.put(event.queue(), latestMillis);
        }
        return timeline;
    }

    /** Cuts between two UTF-8 characters, so that text stays valid. Null if the body is withheld. */
    private static Messages.@Nullable Payload startOf(Story story, Contents contents, int maxBytes) {
        if (story.bodyAccess() != BodyAccess.ALLOWED) {
            return null;
        }
        ByteArrayOutputStream start = new ByteArrayOutputStream();
        for (Iterator<byte[]> pieces = contents.body(story.message()).iterator();
                start.size() <= maxBytes && pieces.hasNext(); ) {
            byte[] piece = pieces.next();
            start.write(piece, 0, Math.min(piece.length, maxBytes + 1 - start.size()));
        }
        byte[] bytes = start.toByteArray();
        int end = Math.min(bytes.length, maxBytes);
        while (end < bytes.length && end > maxBytes - MAX_CHARACTER_BYTES && (bytes[end] & 0xC0) == 0x80) {
            end--;
        }
        return Messages.Payload.of(Arrays.copyOf(bytes, end));
    }

    private static boolean isText(Messages.Payload payload) {
        return payload.encoding().equals("string") && payload.content().indexOf(0) < 0;
    }

    private static @Nullable String orNull(String text) {
        return text.isEmpty() ? null : text;
    }
}
