package dev.waypost.engine.feature.deadletter;

import dev.waypost.engine.api.fact.MoveCause;
import dev.waypost.engine.api.fact.MoveReason;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageAnnotations;
import dev.waypost.engine.api.message.MessageProperty;
import dev.waypost.engine.api.shard.KeyClaim;
import dev.waypost.engine.queue.Queue;
import java.util.List;

/**
 * A message that is being dead-lettered.
 *
 * @param message with its {@code x-death} updated, and still with its exchange and routing key, so that it can
 *     be redriven
 * @param address where the original is stored
 * @param copies how many times dead-lettering has multiplied the message so far
 * @param expiredWithoutConsumers see {@link MessageAnnotations.Lineage}
 */
record OutgoingDeadLetter(
        Queue from,
        MoveCause cause,
        Message message,
        long address,
        XDeathHeader deaths,
        long copies,
        boolean expiredWithoutConsumers,
        KeyClaim claim) {
    static OutgoingDeadLetter of(
            Queue from,
            Message died,
            long address,
            MoveReason reason,
            boolean expiredWithoutConsumers,
            long nowMillis) {
        XDeathHeader before = XDeathHeader.of(died);
        XDeathHeader deaths = before.after(from, died, reason, nowMillis);
        MessageAnnotations.Lineage lineage = died.annotations().lineage();
        long copies = before.diedIn(from) ? lineage.copiesIfReturned() : lineage.copiesIfNew();
        Message message = died.with(
                died.properties().without(MessageProperty.EXPIRATION).withHeaders(deaths.writeTo(died.headers())),
                died.annotations()
                        .copiedFrom(address)
                        .afterDeadLettering()
                        .withLineage(new MessageAnnotations.Lineage(copies, copies, expiredWithoutConsumers)));
        return new OutgoingDeadLetter(
                from, reason.cause(), message, address, deaths, copies, expiredWithoutConsumers, KeyClaim.NONE);
    }

    OutgoingDeadLetter claiming(KeyClaim key) {
        return new OutgoingDeadLetter(from, cause, message, address, deaths, copies, expiredWithoutConsumers, key);
    }

    /** Whether a consumer failed on the message, as opposed to a TTL or a length limit removing it. */
    boolean isConsumerFailure() {
        return cause == MoveCause.EXHAUSTED || cause == MoveCause.REJECTED;
    }

    /** The message as it goes to its queue's dead-letter exchange. */
    Message addressedTo(String exchange) {
        String routingKey = from.settings().deadLetterRoutingKey();
        return routingKey == null
                ? message.redirected(exchange, message.routingKey(), message.annotations())
                : message.redirected(exchange, routingKey, message.annotations().withExtraRoutingKeys(List.of()));
    }
}
