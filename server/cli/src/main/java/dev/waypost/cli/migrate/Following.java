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
 * The source's messages that are not in a migrated queue yet, because they wait for a delay or a TTL.
 *
 * @param waitingRooms queues whose messages expire into the migrated ones
 * @param api the source's management API, which alone can count delayed messages
 */
record Following(
        Side source, List<String> waitingRooms, @Nullable Api api, String vhost, Instant until) {
    /** A message between two queues is counted in neither, so after a wait the queues must be found empty twice. */
    int quietRoundsNeeded() {
        return waitingRooms.isEmpty() && api == null ? 1 : 2;
    }

    /** Describes what is still awaited, or is empty if nothing is. */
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

    /** RabbitMQ has the count only while it gathers statistics, and a missing count must not be taken for zero. */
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
