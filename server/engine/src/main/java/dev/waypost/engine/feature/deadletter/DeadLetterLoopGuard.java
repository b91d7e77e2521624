package dev.waypost.engine.feature.deadletter;

import dev.waypost.engine.api.message.MessageAnnotations;
import dev.waypost.engine.api.view.AlarmKind;
import dev.waypost.engine.feature.AlarmRegistry;
import dev.waypost.engine.queue.Queue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Bounds how far dead-lettering multiplies a message, whatever the reasons and the exchanges on the way. Each dead
 * letter carries the product of the fan-outs that led to it, so the bound needs no memory and survives a restart.
 *
 * <p>Only target queues that have a dead-letter exchange count. A dead letter that returns to a queue is charged
 * only for the other copies that return, so a retry loop that also feeds an audit queue can go round for ever.
 */
record DeadLetterLoopGuard(AlarmRegistry alarms) {
    static final int MAX_COPIES = 100;
    static final int MAX_QUEUES = 100;

    /** A first fan-out without a loop counts as at most this, so a broadcast of any width leaves room to retry. */
    private static final int BROADCAST_COPIES = 10;

    /**
     * Returns the dead letter's lineage. Returns null and raises an alarm if it must not be routed.
     *
     * @param reached the queues that the dead-letter exchange leads to
     * @param targets the reached queues that the dead letter would enter
     */
    MessageAnnotations.@Nullable Lineage admit(OutgoingDeadLetter letter, List<Queue> reached, List<Queue> targets) {
        Queue from = letter.from();
        XDeathHeader deaths = letter.deaths();
        if (deaths.queueCount() > MAX_QUEUES) {
            raiseAlarm(from, "has died in more than %d queues".formatted(MAX_QUEUES));
            return null;
        }
        List<Queue> branches = targets.stream()
                .filter(queue -> queue.settings().deadLetterExchange() != null)
                .toList();
        long copies = letter.copies();
        boolean isBroadcast = copies == 1 && reached.stream().noneMatch(deaths::diedIn);
        long factor = Math.max(1, isBroadcast ? Math.min(branches.size(), BROADCAST_COPIES) : branches.size());
        if (copies * factor > MAX_COPIES) {
            raiseAlarm(from, "would have become more than %d copies".formatted(MAX_COPIES));
            return null;
        }
        // Once the other branches have been caught multiplying, the dead letter that feeds them has to stop too.
        long returns = alarms.isRaised(AlarmKind.DEAD_LETTER_LOOP, from.host(), from.name())
                ? factor
                : branches.stream().filter(deaths::diedIn).count();
        return new MessageAnnotations.Lineage(
                copies * Math.max(1, returns), copies * factor, letter.expiredWithoutConsumers());
    }

    private void raiseAlarm(Queue from, String problem) {
        alarms.raise(
                AlarmKind.DEAD_LETTER_LOOP,
                from.host(),
                from.name(),
                "A dead letter of %s %s, and was set aside. Check where the queue's dead-letter exchange leads."
                        .formatted(from.resource(), problem));
    }
}
