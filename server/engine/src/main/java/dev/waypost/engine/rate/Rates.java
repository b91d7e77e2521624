package dev.waypost.engine.rate;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.clock.Deadlines;
import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.queue.Agenda;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.Queues;
import dev.waypost.engine.setting.RateLimit;
import java.util.LinkedHashMap;
import java.util.Map;

/** Enforces {@code x-rate-limit} on each queue's deliveries. */
public final class Rates {
    private final Agenda agenda;
    private final Schedule schedule;
    private final Map<Queue, Limiter> limiters = new LinkedHashMap<>();
    private final Deadlines<Queue> nextAllowed;

    public Rates(Queues queues, Agenda agenda, Schedule schedule) {
        this.agenda = agenda;
        this.schedule = schedule;
        this.nextAllowed = schedule.deadlines(agenda::touch);
        schedule.onSetBack(this::startAfresh);
        queues.onReconfiguration(this::forget);
        queues.onDeletion(queue -> {
            forget(queue);
            nextAllowed.clear(queue);
        });
    }

    /** If false, the queue is woken when it may deliver again. */
    public boolean allowsDelivery(Queue queue) {
        RateLimit limit = queue.settings().rateLimit();
        if (limit == null) {
            return true;
        }
        long nowMillis = schedule.nowMillis();
        long allowedAt = limiters.computeIfAbsent(queue, unused -> Limiter.of(limit, queue.memory(), nowMillis))
                .nextAllowedAt(nowMillis);
        if (allowedAt > nowMillis) {
            nextAllowed.bringForward(queue, allowedAt);
        }
        return allowedAt <= nowMillis;
    }

    public void count(Queue queue) {
        if (queue.settings().rateLimit() != null) {
            requireNonNull(limiters.get(queue)).count(schedule.nowMillis());
        }
    }

    private void forget(Queue queue) {
        Limiter limiter = limiters.remove(queue);
        if (limiter != null) {
            limiter.close();
        }
    }

    private void startAfresh() {
        limiters.keySet().forEach(agenda::touch);
        limiters.values().forEach(Limiter::close);
        limiters.clear();
    }
}
