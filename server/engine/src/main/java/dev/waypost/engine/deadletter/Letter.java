package dev.waypost.engine.deadletter;

import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Notes;
import dev.waypost.engine.message.Property;
import dev.waypost.engine.queue.Cause;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.Reason;
import java.util.List;

/**
 * A message that has just died.
 *
 * @param message with its deaths in its headers, and the exchange and routing key that it had, so it can be sent again
 * @param address where the message that died is stored
 * @param copies how far dead-lettering has multiplied it so far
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

    /** Whether a consumer failed on it, rather than a limit ending it. */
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
