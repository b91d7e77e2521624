package dev.waypost.engine.lockstep;

import static dev.waypost.engine.simulation.Invariant.A_SLOW_CONSUMER_LOSES_ITS_MESSAGES;

import dev.waypost.engine.lockstep.LockstepClient.UnackedDelivery;
import java.util.List;

/** The expected effect of consumer timeouts on a client's unacked deliveries. */
final class ExpectedTimeouts {
    private ExpectedTimeouts() {}

    static List<UnackedDelivery> overdue(LockstepClient client, long nowMillis) {
        return client.unacked.stream()
                .filter(unackedDelivery -> unackedDelivery.timesOutAtMillis() <= nowMillis)
                .toList();
    }

    /** A new leader times each delivery from when it took over. */
    static void restart(LockstepClient client, long nowMillis) {
        client.unacked.replaceAll(held -> new UnackedDelivery(
                held.item(),
                held.tag(),
                held.receipt(),
                nowMillis + held.item().queue.timeoutMillis()));
    }

    /** Overdue deliveries fail. Their consumer is cancelled, and its other deliveries are only requeued. */
    static void apply(LockstepClient client, ExpectedState expected) {
        List<UnackedDelivery> overdue = overdue(client, expected.nowMillis());
        boolean cancelled = overdue.stream().anyMatch(UnackedDelivery::consumed);
        for (UnackedDelivery unackedDelivery : List.copyOf(client.unacked)) {
            if (overdue.contains(unackedDelivery) || (cancelled && unackedDelivery.consumed())) {
                client.unacked.remove(unackedDelivery);
                client.revoked.add(unackedDelivery);
                expected.queue(unackedDelivery.item().queue).suspect(A_SLOW_CONSUMER_LOSES_ITS_MESSAGES);
                if (overdue.contains(unackedDelivery)) {
                    expected.fail(unackedDelivery.item(), DeliveryFailure.TIMEOUT);
                } else {
                    expected.release(unackedDelivery.item(), 0);
                }
            }
        }
        client.consuming &= !cancelled;
        client.awaitsCancelNotice = cancelled;
    }
}
