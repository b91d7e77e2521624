package dev.waypost.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;
import dev.waypost.cli.api.Api;
import dev.waypost.cli.api.Route;
import dev.waypost.cli.terminal.Failure;
import dev.waypost.cli.terminal.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What is still to fall due at the source.
 *
 * @param waitingRooms queues whose messages expire into others
 * @param api the source's management API, which alone can count delayed messages
 */
record Following(
        Side source, List<String> waitingRooms, @Nullable Api api, String vhost, Instant until) {
    /** A message on its way from one queue to another is in no count, so after a wait, one look is not enough. */
    int quietRoundsNeeded() {
        return waitingRooms.isEmpty() && api == null ? 1 : 2;
    }

    /** Empty if there is nothing to wait for. */
    Optional<String> awaited() {
        long expiring = waitingRooms.stream()
                .mapToLong(queue -> source.queue(queue).getMessageCount())
                .sum();
        long delayed = api == null
                ? 0
                : api.list(Route.of("exchanges/{}", vhost))
                        .valueStream()
                        .mapToLong(Following::delayedIn)
                        .sum();
        if (expiring + delayed > 0) {
            return Optional.of(Words.count(expiring + delayed, "message") + " to fall due");
        }
        long leftMillis = Duration.between(Instant.now(), until).toMillis();
        return leftMillis > 0 ? Optional.of("another " + Words.duration(leftMillis)) : Optional.empty();
    }

    /** RabbitMQ has the count only while it gathers statistics, and no count must not pass for zero. */
    private static long delayedIn(JsonNode exchange) {
        JsonNode count = exchange.path("messages_delayed");
        if (!count.isNumber() && exchange.path("type").asText().equals("x-delayed-message")) {
            throw Failure.of(
                    "the source does not count the delayed messages of exchange '%s'; give --follow with the longest delay instead of --from-api"
                            .formatted(exchange.path("name").asText()));
        }
        return count.asLong();
    }
}
