package dev.waypost.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;
import dev.waypost.cli.api.ApiClient;
import dev.waypost.cli.api.ApiRoute;
import dev.waypost.cli.terminal.CommandFailure;
import dev.waypost.cli.terminal.DisplayFormat;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The source's messages that are not in a migrated queue yet, because they wait for a delay or a TTL.
 *
 * @param waitQueues queues whose messages expire into the migrated ones
 * @param api the source's management API, which alone can count delayed messages
 */
record NotYetDueMessages(
        MigrationEndpoint source,
        List<String> waitQueues,
        @Nullable ApiClient api,
        String vhost,
        Instant until) {
    /** A message between two queues is counted in neither, so after a wait the queues must be found empty twice. */
    int quietRoundsNeeded() {
        return waitQueues.isEmpty() && api == null ? 1 : 2;
    }

    /** Describes what is still awaited, or is empty if nothing is. */
    Optional<String> awaited() {
        long expiring = waitQueues.stream()
                .mapToLong(queue -> source.queue(queue).getMessageCount())
                .sum();
        long delayed = api == null
                ? 0
                : api.list(ApiRoute.of("exchanges/{}", vhost))
                        .valueStream()
                        .mapToLong(NotYetDueMessages::delayedIn)
                        .sum();
        if (expiring + delayed > 0) {
            return Optional.of(DisplayFormat.count(expiring + delayed, "message") + " to fall due");
        }
        long leftMillis = Duration.between(Instant.now(), until).toMillis();
        return leftMillis > 0 ? Optional.of("another " + DisplayFormat.duration(leftMillis)) : Optional.empty();
    }

    /** RabbitMQ has the count only while it gathers statistics, and a missing count must not be taken for zero. */
    private static long delayedIn(JsonNode exchange) {
        JsonNode count = exchange.path("messages_delayed");
        if (!count.isNumber() && exchange.path("type").asText().equals("x-delayed-message")) {
            throw CommandFailure.of(
                    "the source does not count the delayed messages of exchange '%s'; give --follow with the longest delay instead of --from-api"
                            .formatted(exchange.path("name").asText()));
        }
        return count.asLong();
    }
}
