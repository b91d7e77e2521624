package dev.waypost.engine.lockstep;

import static dev.waypost.engine.simulation.Invariant.A_SLOW_CONSUMER_LOSES_ITS_MESSAGES;

import dev.waypost.engine.lockstep.Worker.Held;
import java.util.List;

/** What the passing of time does to the deliveries that a worker holds. */
final class Timeouts {
    private Timeouts() {}

    static List<Held> overdue(Worker worker, long nowMillis) {
        return worker.held.stream()
                .filter(held -> held.timesOutAtMillis() <= nowMillis)
                .toList();
    }

    /** Overdue deliveries fail. A consumer that had one is cancelled, and its others return without blame. */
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
