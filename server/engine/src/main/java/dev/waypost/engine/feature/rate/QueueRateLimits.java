package dev.waypost.engine.feature.rate;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.argument.RateLimit;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.runtime.DeadlineQueue;
import java.util.LinkedHashMap;
import java.util.Map;

/** Enforces {@code x-rate-limit} on each queue's deliveries. */
public final class QueueRateLimits {
    private final EngineContext context;
    private final Map<Queue, RateLimiter> limiters = new LinkedHashMap<>();
    private final DeadlineQueue<Queue> nextAllowed;

    public QueueRateLimits(EngineContext context) {
        this.context = context;
        this.nextAllowed = context.clock.deadlines(context.runnableQueues::wake);
        context.clock.onSetBack(this::resetAll);
        context.queues.onReconfiguration(this::reset);
        context.queues.moving().onClearing(this::reset);
        context.queues.onDeletion(queue -> {
            reset(queue);
            nextAllowed.clear(queue);
        });
    }

    /** If false, the queue is woken when it may deliver again. */
    public boolean allowsDelivery(Queue queue) {
        RateLimit limit = queue.settings().rateLimit();
        if (limit == null) {
            return true;
        }
        long nowMillis = context.clock.nowMillis();
        long allowedAt = limiters.computeIfAbsent(queue, unused -> RateLimiter.of(limit, queue.memory(), nowMillis))
                .nextAllowedAt(nowMillis);
        if (allowedAt > nowMillis) {
            nextAllowed.bringForward(queue, allowedAt);
        }
        return allowedAt <= nowMillis;
    }

    public void countDelivery(Queue queue) {
        if (queue.settings().rateLimit() != null) {
            requireNonNull(limiters.get(queue)).countDelivery(context.clock.nowMillis());
        }
    }

    private void reset(Queue queue) {
        RateLimiter limiter = limiters.remove(queue);
        if (limiter != null) {
            limiter.close();
        }
    }

    private void resetAll() {
        limiters.keySet().forEach(context.runnableQueues::wake);
        limiters.values().forEach(RateLimiter::close);
        limiters.clear();
    }
}
