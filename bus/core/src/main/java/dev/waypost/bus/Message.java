package dev.waypost.bus;

import static java.util.Objects.requireNonNull;

import dev.waypost.bus.internal.codec.EventSchema;
import dev.waypost.bus.internal.input.ArgumentChecks;
import dev.waypost.bus.internal.transport.Headers;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An event with its options. It is immutable: each option returns a copy.
 *
 * <pre>{@code
 * bus.publish(Message.of("orders.unpaid", order).id("unpaid-" + order.id()).delay(Duration.ofMinutes(30)));
 * }</pre>
 */
public final class Message {
    private final String topic;
    private final Object payload;
    private @Nullable String id;
    private @Nullable String key;
    private @Nullable Instant time;
    private @Nullable Duration delay;
    private @Nullable String replyTopic;
    private List<String> tags = List.of();
    private Map<String, String> headers = Map.of();
    private boolean unroutedAllowed;

    private Message(String topic, Object payload) {
        this.topic = topic;
        this.payload = payload;
    }

    public static Message of(String topic, Object payload) {
        return new Message(ArgumentChecks.literal("topic", topic), requireNonNull(payload, "The payload is null"));
    }

    /** A message on the topic that the event's {@link EventType} names. */
    public static Message of(Object event) {
        return of(EventSchema.topicOf(requireNonNull(event, "The event is null").getClass()), event);
    }

    /** Sets the id, in place of a generated one. A group handles an id once on each topic. */
    public Message id(String id) {
        return with(copy -> copy.id = ArgumentChecks.name("message id", id));
    }

    public @Nullable String id() {
        return id;
    }

    /** Messages of one key, on whichever topics, are handled one at a time and in the order of their commits. */
    public Message key(String key) {
        return with(copy -> copy.key = ArgumentChecks.name("order key", key));
    }

    public @Nullable String key() {
        return key;
    }

    /** Delivers the message no earlier than this long from now. */
    public Message delay(Duration delay) {
        return with(copy -> {
            copy.time = ArgumentChecks.timeAfter(delay);
            copy.delay = delay;
        });
    }

    /** Null if the message is not delayed, or was given its time with {@link #at}. */
    public @Nullable Duration delay() {
        return delay;
    }

    /** Delivers the message no earlier than this time. */
    public Message at(Instant time) {
        return with(copy -> {
            copy.time = ArgumentChecks.futureTime(time);
            copy.delay = null;
        });
    }

    public @Nullable Instant time() {
        return time;
    }

    public Message tags(String... tags) {
        return with(copy -> copy.tags = ArgumentChecks.tags(tags));
    }

    public List<String> tags() {
        return tags;
    }

    public Message header(String name, String value) {
        if (Headers.isReserved(ArgumentChecks.name("header name", name))) {
            throw new IllegalArgumentException("The header '" + name + "' is reserved for the bus and the broker");
        }
        var more = new HashMap<>(headers);
        more.put(name, requireNonNull(value, () -> "The header '" + name + "' is null"));
        return with(copy -> copy.headers = Map.copyOf(more));
    }

    public Map<String, String> headers() {
        return headers;
    }

    /** What a handler returns is published to this topic, in the handler's transaction. */
    public Message replyTo(String topic) {
        return with(copy -> copy.replyTopic = ArgumentChecks.literal("reply topic", topic));
    }

    public @Nullable String replyTopic() {
        return replyTopic;
    }

    /** With no subscriber the message is dropped, where it would otherwise wait for one. */
    public Message allowUnrouted() {
        return with(copy -> copy.unroutedAllowed = true);
    }

    public boolean unroutedAllowed() {
        return unroutedAllowed;
    }

    public String topic() {
        return topic;
    }

    public Object payload() {
        return payload;
    }

    private Message with(Consumer<Message> change) {
        var copy = new Message(topic, payload);
        copy.id = id;
        copy.key = key;
        copy.time = time;
        copy.delay = delay;
        copy.replyTopic = replyTopic;
        copy.tags = tags;
        copy.headers = headers;
        copy.unroutedAllowed = unroutedAllowed;
        change.accept(copy);
        return copy;
    }

    @Override
    public String toString() {
        return "Message[" + topic + ", id=" + id + "]";
    }
}
