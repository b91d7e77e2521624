package dev.waypost.engine.lockstep;

import static dev.waypost.engine.simulation.Invariant.A_DEAD_LETTER_BLOCKS_ITS_KEY;
import static dev.waypost.engine.simulation.Invariant.A_KEY_KEEPS_ITS_ORDER;
import static dev.waypost.engine.simulation.Invariant.A_RETRY_WAITS_ITS_BACK_OFF;
import static dev.waypost.engine.simulation.Invariant.A_SLOW_CONSUMER_LOSES_ITS_MESSAGES;
import static dev.waypost.engine.simulation.Invariant.NOTHING_IS_INVENTED;
import static dev.waypost.engine.simulation.Invariant.NOTHING_WAITS_WITHOUT_A_REASON;
import static dev.waypost.engine.simulation.Invariant.ONE_MESSAGE_OF_A_KEY_IS_UNACKED_AT_A_TIME;
import static dev.waypost.engine.simulation.Invariant.THE_BROKER_KEEPS_RUNNING;
import static dev.waypost.engine.simulation.Invariant.THE_DELIVERY_COUNT_IS_EXACT;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.engine.simulation.SimulationCoverage;
import java.util.Arrays;
import java.util.Objects;

/** Checks what clients receive, and that no client is left waiting for a deliverable message. */
final class DeliveryChecker {
    private final ExpectedState expected;
    private final RateLimitChecker rate;
    private final SimulationCoverage coverage;

    DeliveryChecker(ExpectedState expected, RateLimitChecker rate, SimulationCoverage coverage) {
        this.expected = expected;
        this.rate = rate;
        this.coverage = coverage;
    }

    void checkEvents(LockstepClient client) {
        THE_BROKER_KEEPS_RUNNING.check(client.hasAllAnswers(), "a request has no answer", client.events);
        while (!client.events.isEmpty()) {
            Event event = client.events.removeFirst();
            THE_BROKER_KEEPS_RUNNING.check(!(event instanceof Event.Refused), "refused", event);
            if (event instanceof Event.Delivered && client.awaitsCancelNotice) {
                // A round ran out of time before this consumer's timeout, which then requeued this delivery too.
                countForRateLimit(client.queue);
            } else if (event instanceof Event.Delivered delivered) {
                Message message = delivered.message();
                checkDelivery(
                        client,
                        client.queue,
                        message,
                        delivered.deliveryTag(),
                        message.headers().text("x-receipt"));
            } else if (event instanceof Event.Got got) {
                checkDelivery(client, client.lastAsked, got.message(), got.deliveryTag(), "");
                coverage.countIf(true, client.lastAskedWithoutAck ? "get without ack" : "get");
                if (client.lastAskedWithoutAck) {
                    expected.ack(
                            client.unacked.remove(client.unacked.size() - 1).item());
                }
            } else if (event instanceof Event.NothingToGet) {
                checkNothingIsDeliverable(client.lastAsked, "a get came back empty");
            } else if (event instanceof Event.ConsumerCancelled) {
                A_SLOW_CONSUMER_LOSES_ITS_MESSAGES.check(client.awaitsCancelNotice, "cancelled early", client.unacked);
                client.awaitsCancelNotice = false;
                coverage.countIf(true, "consumer timed out");
            }
        }
        A_SLOW_CONSUMER_LOSES_ITS_MESSAGES.check(!client.awaitsCancelNotice, "not cancelled", client.revoked);
    }

    /** Call once the events of all clients have been checked. */
    void checkServed(LockstepClient client) {
        if (client.mustBeServed()) {
            checkNothingIsDeliverable(client.queue, "a consumer has room");
        }
    }

    private void checkDelivery(LockstepClient client, LockstepQueue from, Message message, long tag, String receipt) {
        long serial = PublishedMessage.serialOf(message);
        FieldTable headers = message.headers();
        ExpectedMessage item = expected.queue(from).require(ExpectedMessage.Name.of(message, from));
        NOTHING_IS_INVENTED.check(!item.unacked, "delivered while a client holds it", item);
        NOTHING_IS_INVENTED.check(
                Arrays.equals(WireStrings.copy(message.inlineBody()), PublishedMessage.bodyOf(serial)),
                "a body has changed",
                item);
        String reason = Objects.requireNonNullElse(headers.text("x-first-death-reason"), "");
        NOTHING_IS_INVENTED.check(reason.equals(item.deathReason), "died as '" + reason + "'", item);
        checkRetry(item, headers.get("x-delivery-count"));
        checkKey(item);
        countForRateLimit(from);
        item.unacked = true;
        client.unacked.add(
                new LockstepClient.UnackedDelivery(item, tag, receipt, expected.nowMillis() + from.timeoutMillis()));
    }

    private void countForRateLimit(LockstepQueue from) {
        if (from == LockstepQueue.THROTTLED) {
            rate.delivered(expected.nowMillis());
        }
    }

    private void checkRetry(ExpectedMessage item, FieldValue header) {
        A_RETRY_WAITS_ITS_BACK_OFF.check(item.waitsUntilMillis == 0, "early", item);
        int count = header == null ? 0 : header.number().intValueExact();
        THE_DELIVERY_COUNT_IS_EXACT.check(
                count == (item.queue.countsFailures() ? item.failures : 0), "counted " + count, item);
        coverage.countIf(count > 0 && !item.key.isEmpty(), "keyed retry");
    }

    private void checkKey(ExpectedMessage item) {
        ExpectedQueue queue = expected.queue(item.queue);
        ONE_MESSAGE_OF_A_KEY_IS_UNACKED_AT_A_TIME.check(!queue.hasUnackedWithSameKey(item), "a second is out", item);
        A_KEY_KEEPS_ITS_ORDER.check(!queue.hasEarlierOfKey(item), "out of turn", item);
        A_DEAD_LETTER_BLOCKS_ITS_KEY.check(!expected.isBlockedByDeadLetter(item), "delivered", item);
    }

    private void checkNothingIsDeliverable(LockstepQueue kind, String finding) {
        ExpectedQueue queue = expected.queue(kind);
        for (ExpectedMessage item : queue.messages()) {
            if (item.unacked
                    || item.waitsUntilMillis > 0
                    || queue.hasEarlierOfKey(item)
                    || queue.hasUnackedWithSameKey(item)) {
                continue;
            }
            boolean blocked = expected.isBlockedByDeadLetter(item);
            boolean throttled = kind == LockstepQueue.THROTTLED && rate.mayHoldBack(expected.nowMillis());
            coverage.countIf(blocked, "blocked by a dead letter");
            coverage.countIf(throttled, "throttled");
            NOTHING_WAITS_WITHOUT_A_REASON.check(blocked || throttled, finding, item);
        }
    }
}
