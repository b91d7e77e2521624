package dev.waypost.engine.deadletter;

import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Notes;
import dev.waypost.engine.message.Property;
import dev.waypost.engine.queue.Cause;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.Reason;
import java.util.List;

/**
 * A message that is being dead-lettered.
 *
 * @param message with its {@code x-death} updated, and still with its exchange and routing key, so that it can
 *     be redriven
 * @param address where the original is stored
 * @param copies how many times dead-lettering has multiplied the message so far
 * @param onlyWaited see {@link Notes.Lineage}
 */
record Letter(Queue from, Cause cause, Message message, long address, Deaths deaths, long copies, boolean onlyWaited) {
    static Letter of(Queue from, Message died, long address, Reason reason, boolean onlyWaited, long nowMillis) {
        Deaths before = Deaths.of(died);
        Deaths deaths = before.after(from, died, reason, nowMillis);
        Notes.Lineage lineage = died.notes().lineage();
        long copies = before.wasIn(from) ? lineage.copiesIfReturned() : lineage.copiesIfNew();
        Message message = died.with(
                died.properties().without(Property.EXPIRATION).withHeaders(deaths.writeTo(died.headers())),
                died.notes()
                        .copiedFrom(address)
                        .afterDeadLettering()
                        .withLineage(new Notes.Lineage(copies, copies, onlyWaited)));
        return new Letter(from, reason.cause(), message, address, deaths, copies, onlyWaited);
    }

    /** Whether a consumer failed on the message, as opposed to a TTL or a length limit removing it. */
    boolean hasFailed() {
        return cause == Cause.EXHAUSTED || cause == Cause.REJECTED;
    }

    /** The message as it goes to its queue's dead-letter exchange. */
    Message sentTo(String exchange) {
        String routingKey = from.settings().deadLetterRoutingKey();
        return routingKey == null
                ? message.redirected(exchange, message.routingKey(), message.notes())
                : message.redirected(exchange, routingKey, message.notes().withFurtherKeys(List.of()));
    }
}
