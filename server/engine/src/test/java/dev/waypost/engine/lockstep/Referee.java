package dev.waypost.engine.lockstep;

import static dev.waypost.engine.simulation.Invariant.A_DEAD_LETTER_BLOCKS_ITS_KEY;
import static dev.waypost.engine.simulation.Invariant.A_KEY_KEEPS_ITS_ORDER;
import static dev.waypost.engine.simulation.Invariant.A_RETRY_WAITS_ITS_BACK_OFF;
import static dev.waypost.engine.simulation.Invariant.A_SLOW_CONSUMER_LOSES_ITS_MESSAGES;
import static dev.waypost.engine.simulation.Invariant.NOTHING_IS_INVENTED;
import static dev.waypost.engine.simulation.Invariant.NOTHING_WAITS_WITHOUT_A_REASON;
import static dev.waypost.engine.simulation.Invariant.ONE_MESSAGE_OF_A_KEY_IS_OUT_AT_A_TIME;
import static dev.waypost.engine.simulation.Invariant.THE_BROKER_KEEPS_RUNNING;
import static dev.waypost.engine.simulation.Invariant.THE_DELIVERY_COUNT_IS_EXACT;

import dev.waypost.engine.client.Event;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.field.FieldValue;
import dev.waypost.engine.field.Wire;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.simulation.Coverage;
import java.util.Arrays;
import java.util.Objects;

/** Checks what clients receive, and that no client is left waiting for a deliverable message. */
final class Referee {
    private final Expectations expected;
    private final RateCheck rate;
    private final Coverage coverage;

    Referee(Expectations expected, RateCheck rate, Coverage coverage) {
        this.expected = expected;
        this.rate = rate;
        this.coverage = coverage;
    }

    void hear(Worker worker) {
        THE_BROKER_KEEPS_RUNNING.check(worker.hasAllAnswers(), "a request has no answer", worker.events);
        while (!worker.events.isEmpty()) {
            Event event = worker.events.removeFirst();
            THE_BROKER_KEEPS_RUNNING.check(!(event instanceof Event.Refused), "refused", event);
            if (event instanceof Event.Delivered delivered) {
                Message message = delivered.message();
                take(
                        worker,
                        worker.queue,
                        message,
                        delivered.deliveryTag(),
                        message.headers().text("x-receipt"));
            } else if (event instanceof Event.Got got) {
                take(worker, worker.lastAsked, got.message(), got.deliveryTag(), "");
                coverage.countIf(true, worker.lastAskedWithoutAck ? "get without ack" : "get");
                if (worker.lastAskedWithoutAck) {
                    expected.ack(worker.held.remove(worker.held.size() - 1).item());
                }
            } else if (event instanceof Event.NothingToGet) {
                checkNothingIsFree(worker.lastAsked, "a get came back empty");
            } else if (event instanceof Event.ConsumerCancelled) {
                A_SLOW_CONSUMER_LOSES_ITS_MESSAGES.check(worker.awaitsCancelNotice, "cancelled early", worker.held);
                worker.awaitsCancelNotice = false;
                coverage.countIf(true, "consumer timed out");
            }
        }
        A_SLOW_CONSUMER_LOSES_ITS_MESSAGES.check(!worker.awaitsCancelNotice, "not cancelled", worker.revoked);
    }

    /** Call once the events of all clients have been checked. */
    void checkServed(Worker worker) {
        if (worker.mustBeServed()) {
            checkNothingIsFree(worker.queue, "a consumer has room");
        }
    }

    private void take(Worker worker, Kind from, Message message, long tag, String receipt) {
        long serial = Parcel.serialOf(message);
        FieldTable headers = message.headers();
        Item item = expected.queue(from).require(Item.Name.of(message, from));
        NOTHING_IS_INVENTED.check(!item.out, "delivered while a client holds it", item);
        NOTHING_IS_INVENTED.check(
                Arrays.equals(Wire.copy(message.inlineBody()), Parcel.bodyOf(serial)), "a body has changed", item);
        String reason = Objects.requireNonNullElse(headers.text("x-first-death-reason"), "");
        NOTHING_IS_INVENTED.check(reason.equals(item.deathReason), "died as '" + reason + "'", item);
        checkRetry(item, headers.get("x-delivery-count"));
        checkKey(item);
        if (from == Kind.THROTTLED) {
            rate.delivered(expected.nowMillis());
        }
        item.out = true;
        worker.held.add(new Worker.Held(item, tag, receipt, expected.nowMillis() + from.timeoutMillis()));
    }

    private void checkRetry(Item item, FieldValue header) {
        A_RETRY_WAITS_ITS_BACK_OFF.check(item.waitsUntilMillis == 0, "early", item);
        int count = header == null ? 0 : header.number().intValueExact();
        THE_DELIVERY_COUNT_IS_EXACT.check(
                count == (item.queue.countsFailures() ? item.failures : 0), "counted " + count, item);
        coverage.countIf(count > 0 && !item.key.isEmpty(), "keyed retry");
    }

    private void checkKey(Item item) {
        ExpectedQueue queue = expected.queue(item.queue);
        ONE_MESSAGE_OF_A_KEY_IS_OUT_AT_A_TIME.check(!queue.hasKeyOut(item), "a second is out", item);
        A_KEY_KEEPS_ITS_ORDER.check(!queue.hasEarlierOfKey(item), "out of turn", item);
        A_DEAD_LETTER_BLOCKS_ITS_KEY.check(!expected.isBlockedByDeadLetter(item), "delivered", item);
    }

    private void checkNothingIsFree(Kind kind, String finding) {
        ExpectedQueue queue = expected.queue(kind);
        for (Item item : queue.items()) {
            if (item.out || item.waitsUntilMillis > 0 || queue.hasEarlierOfKey(item) || queue.hasKeyOut(item)) {
                continue;
            }
            boolean blocked = expected.isBlockedByDeadLetter(item);
            boolean throttled = kind == Kind.THROTTLED && rate.mayHoldBack(expected.nowMillis());
            coverage.countIf(blocked, "blocked by a dead letter");
            coverage.countIf(throttled, "throttled");
            NOTHING_WAITS_WITHOUT_A_REASON.check(blocked || throttled, finding, item);
        }
    }
}
