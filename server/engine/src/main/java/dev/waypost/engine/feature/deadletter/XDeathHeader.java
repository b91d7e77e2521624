package dev.waypost.engine.feature.deadletter;

import dev.waypost.engine.api.fact.MoveCause;
import dev.waypost.engine.api.fact.MoveReason;
import dev.waypost.engine.api.message.ArgumentReader;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.api.message.LastDeath;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperty;
import dev.waypost.engine.queue.Queue;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The header {@code x-death}: one table for each queue and reason, the latest first. As in RabbitMQ 4, a header
 * that a client publishes is ignored, and is replaced when the message is first dead-lettered.
 */
final class XDeathHeader {
    private static final String HEADER = "x-death";
    private static final String REJECTED = "rejected";
    private static final String EXHAUSTED = "delivery_limit";

    /** Each entry repeats the routing keys, so a long {@code CC} would swell the header. */
    private static final int MAX_ROUTING_KEYS = 100;

    private final List<FieldTable> latestFirst;
    private final FieldTable summaryHeaders;
    private final Set<String> queues = new HashSet<>();

    /** The queues that the message has died in since a consumer last rejected it or used up its delivery limit. */
    private final Set<String> queuesSinceLastReject = new HashSet<>();

    private XDeathHeader(List<FieldTable> latestFirst, FieldTable summary) {
        this.latestFirst = latestFirst;
        this.summaryHeaders = summary;
        boolean sinceLastReject = true;
        for (FieldTable death : latestFirst) {
            String queue = death.text("queue");
            String reason = death.text("reason");
            sinceLastReject &= !REJECTED.equals(reason) && !EXHAUSTED.equals(reason);
            queues.add(queue);
            if (sinceLastReject) {
                queuesSinceLastReject.add(queue);
            }
        }
    }

    static XDeathHeader of(Message message) {
        FieldValue header =
                message.annotations().deadLettered() ? message.headers().get(HEADER) : null;
        List<FieldValue> deaths = header == null ? List.of() : header.elements();
        return new XDeathHeader(deaths.stream().map(FieldValue::table).toList(), FieldTable.EMPTY);
    }

    XDeathHeader after(Queue queue, Message message, MoveReason why, long nowMillis) {
        String reason = reasonFor(why.cause());
        List<FieldTable> deaths = new ArrayList<>(latestFirst);
        FieldTable death = deaths.stream()
                .filter(earlier -> queue.name().equals(earlier.text("queue")) && reason.equals(earlier.text("reason")))
                .findFirst()
                .orElseGet(() -> newEntry(queue, message, reason, nowMillis));
        deaths.remove(death);
        long count = ArgumentReader.lenient(death).number("count", 0, Long.MAX_VALUE, 0) + 1;
        deaths.add(0, death.with("count", FieldValue.of(count)));

        FieldTable headers =
                why.error().isEmpty() ? FieldTable.EMPTY : FieldTable.EMPTY.with(LastDeath.ERROR, why.error());
        for (String which : latestFirst.isEmpty() ? List.of("first", "last") : List.of("last")) {
            headers = headers.with("x-" + which + "-death-reason", reason)
                    .with("x-" + which + "-death-queue", queue.name())
                    .with("x-" + which + "-death-exchange", message.exchange());
        }
        return new XDeathHeader(deaths, headers);
    }

    boolean diedIn(Queue queue) {
        return queues.contains(queue.name());
    }

    int queueCount() {
        return queues.size();
    }

    /** A message may return to a queue that it died in only if a consumer caused one of the deaths on the way. */
    boolean wouldCycle(Queue target) {
        return queuesSinceLastReject.contains(target.name());
    }

    FieldTable writeTo(FieldTable headers) {
        FieldTable changed = headers.without(LastDeath.ERROR)
                .with(
                        HEADER,
                        FieldValue.of(latestFirst.stream().map(FieldValue::of).toList()));
        for (Map.Entry<String, FieldValue> field : summaryHeaders.toMap().entrySet()) {
            changed = changed.with(field.getKey(), field.getValue());
        }
        return changed;
    }

    private static FieldTable newEntry(Queue queue, Message message, String reason, long nowMillis) {
        FieldTable death = FieldTable.EMPTY
                .with("reason", reason)
                .with("queue", queue.name())
                .with("time", FieldValue.timestamp(nowMillis / 1000))
                .with("exchange", message.exchange())
                .with(
                        "routing-keys",
                        FieldValue.of(visibleKeys(message).map(FieldValue::of).toList()));
        String expiration = message.properties().text(MessageProperty.EXPIRATION);
        return expiration == null ? death : death.with("original-expiration", expiration);
    }

    /** The routing keys from {@code BCC} stay secret. */
    private static Stream<String> visibleKeys(Message message) {
        FieldValue cc = message.headers().get("CC");
        Stream<String> copied = cc == null ? Stream.empty() : cc.texts().stream();
        Set<String> routed = new HashSet<>(message.annotations().extraRoutingKeys());
        return Stream.concat(Stream.of(message.routingKey()), copied.filter(routed::contains))
                .limit(MAX_ROUTING_KEYS);
    }

    private static String reasonFor(MoveCause cause) {
        return switch (cause) {
            case REJECTED -> REJECTED;
            case EXPIRED -> "expired";
            case OVERFLOWED -> "maxlen";
            case EXHAUSTED -> EXHAUSTED;
            default -> throw new IllegalArgumentException(cause + " is no cause of death");
        };
    }
}
