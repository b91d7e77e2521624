package dev.waypost.engine.lockstep;

import static dev.waypost.engine.simulation.Invariant.A_SLOW_CONSUMER_LOSES_ITS_MESSAGES;

import dev.waypost.engine.lockstep.Worker.Held;
import java.util.List;

/** The expected effect of consumer timeouts on a client's unacked deliveries. */
final class Timeouts {
    private Timeouts() {}

    static List<Held> overdue(Worker worker, long nowMillis) {
        return worker.held.stream()
                .filter(held -> held.timesOutAtMillis() <= nowMillis)
                .toList();
    }

    /** Overdue deliveries fail. Their consumer is cancelled, and its other deliveries are only requeued. */
    static void apply(Worker worker, Expectations expected) {
        List<Held> overdue = overdue(worker, expected.nowMillis());
        boolean cancelled = overdue.stream().anyMatch(Held::consumed);
        for (Held held : List.copyOf(worker.held)) {
            if (overdue.contains(held) || (cancelled && held.consumed())) {
                worker.held.remove(held);
                worker.revoked.add(held);
                expected.queue(held.item().queue).suspect(A_SLOW_CONSUMER_LOSES_ITS_MESSAGES);
                if (overdue.contains(held)) {
                    expected.fail(held.item(), Failure.TIMEOUT);
                } else {
                    expected.release(held.item(), 0);
                }
            }
        }
        worker.consuming &= !cancelled;
        worker.awaitsCancelNotice = cancelled;
    }
}
