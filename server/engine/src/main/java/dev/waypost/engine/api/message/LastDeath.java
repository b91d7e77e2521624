package dev.waypost.engine.api.message;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where and why a message was last dead-lettered, read from its headers. */
public record LastDeath(String queue, String reason, String error, String exchange, String routingKey) {
    public static final String ERROR = "x-error";

    /** Null for a message that the broker has not dead-lettered. */
    public static @Nullable LastDeath of(Message message) {
        FieldValue header =
                message.annotations().deadLettered() ? message.headers().get("x-death") : null;
        List<FieldValue> deaths = header == null ? List.of() : header.elements();
        if (deaths.isEmpty()) {
            return null;
        }
        FieldTable latest = deaths.get(0).table();
        return new LastDeath(
                requireNonNull(latest.text("queue")),
                requireNonNull(latest.text("reason")),
                Objects.requireNonNullElse(message.headers().text(ERROR), ""),
                requireNonNull(latest.text("exchange")),
                requireNonNull(latest.get("routing-keys")).texts().get(0));
    }

    /**
     * Trusts the {@code x-death} header of a message migrated from another broker, if it has all the fields that
     * are read here. Whether its queue had consumers is unknown, so an expiry counts as a deliberate wait in a TTL
     * queue.
     */
    public static Message trustImportedHeader(Message message) {
        FieldValue header = message.headers().get("x-death");
        List<FieldTable> deaths = header == null
                ? List.of()
                : header.elements().stream().map(FieldValue::table).toList();
        if (deaths.isEmpty() || !deaths.stream().allMatch(LastDeath::isComplete)) {
            return message;
        }
        var lineage = new MessageAnnotations.Lineage(
                1, 1, "expired".equals(deaths.get(0).text("reason")));
        return message.with(
                message.properties(), message.annotations().afterDeadLettering().withLineage(lineage));
    }

    private static boolean isComplete(FieldTable death) {
        FieldValue keys = death.get("routing-keys");
        return keys != null
                && !keys.texts().isEmpty()
                && Stream.of("queue", "reason", "exchange").allMatch(name -> death.text(name) != null);
    }
}
