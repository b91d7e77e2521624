package dev.waypost.bus.internal.amqp;

import com.rabbitmq.client.ShutdownSignalException;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.Headers;
import dev.waypost.bus.internal.transport.QueuePlan;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Retries and dead-letters deliveries: through Waypost's control exchange, or else by publishing a copy. */
final class Settler {
    private static final Logger LOG = LoggerFactory.getLogger(Settler.class);
    private static final Duration PATIENCE = Duration.ofSeconds(15);
    private static final int MAX_COUNTED_HERE = 100_000;

    private final Link link;
    private final Sender controls;
    private final Sender messages;
    private final QueuePlan plan;
    private final DirectExchange direct;
    private volatile boolean failing;

    /** Counted here for a queue that is declared as CAP does: it has no delivery limit, so Waypost sends no count. */
    private final Map<String, Integer> failuresById = Collections.synchronizedMap(new LinkedHashMap<>() {
        @Override
        protected boolean removeEldestEntry(Map.Entry<String, Integer> eldest) {
            return size() > MAX_COUNTED_HERE;
        }
    });

    Settler(Link link, Sender controls, Sender messages, QueuePlan plan) {
        this.link = link;
        this.controls = controls;
        this.messages = messages;
        this.plan = plan;
        this.direct = DirectExchange.beside(plan.deadQueue());
    }

    int countedHere(String id) {
        return failuresById.getOrDefault(id, 0);
    }

    void forget(String id) {
        failuresById.remove(id);
    }

    void touch(List<AmqpArrival> arrivals) {
        if (!arrivals.isEmpty()) {
            controls.send(
                    arrivals.stream().map(it -> control("touch", it, Map.of())).toList(), Deadline.in(PATIENCE));
        }
    }

    boolean retryInPlace(AmqpArrival arrival, Duration wait, String error, boolean counts) {
        if (counts && plan.capTtl() != null) {
            failuresById.put(arrival.envelope().id(), arrival.failures() + 1);
        }
        return send(
                controls,
                control(
                        "retry",
                        arrival,
                        Map.of("x-deliver-in", wait.toMillis(), Wire.ERROR, error, "x-counts", counts)));
    }

    boolean retryAsCopy(AmqpArrival arrival, Duration wait, boolean counts) {
        Map<String, Object> headers = Map.of(
                Headers.DELIVER_AT,
                String.valueOf(System.currentTimeMillis() + wait.toMillis()),
                Wire.FAILURES,
                arrival.failures() + (counts ? 1 : 0));
        try {
            return send(
                    messages,
                    copy(arrival, WaitingRooms.declare(link, direct, plan.queue(), wait), plan.queue(), headers));
        } catch (IOException | TimeoutException | ShutdownSignalException e) {
            return failed(Link.reason(e));
        }
    }

    /** A temporary queue uses a copy: Waypost would give it a dead queue of its own, which nobody would ever read. */
    boolean kill(AmqpArrival arrival, String error, boolean holdsKey, boolean waypost) {
        if (waypost && !plan.temporary()) {
            return send(controls, control("dead", arrival, Map.of(Wire.ERROR, error, "x-hold-key", holdsKey)));
        }
        try (var channel = link.openChannel()) {
            channel.queueDeclare(plan.deadQueue(), true, false, false, Map.of());
            direct.bind(channel, plan.deadQueue());
        } catch (IOException | TimeoutException | ShutdownSignalException e) {
            return failed(Link.reason(e));
        }
        return send(messages, copy(arrival, direct.name(), plan.deadQueue(), Map.of(Wire.ERROR, error)));
    }

    private static Publication control(String action, AmqpArrival arrival, Map<String, Object> more) {
        var headers = new HashMap<>(more);
        headers.put(Wire.RECEIPT, Wire.header(arrival.properties(), Wire.RECEIPT));
        return Publication.control(action, headers);
    }

    private static Publication copy(AmqpArrival arrival, String exchange, String queue, Map<String, Object> more) {
        var envelope = arrival.envelope();
        return new Publication(exchange, queue, true, Wire.copy(arrival.properties(), envelope, more), envelope.body());
    }

    private boolean send(Sender sender, Publication publication) {
        var outcome = sender.send(publication, Deadline.in(PATIENCE));
        if (!outcome.isSent()) {
            return failed(outcome.reason());
        }
        failing = false;
        return true;
    }

    private boolean failed(String reason) {
        if (!failing) {
            LOG.warn("A message of {} cannot be settled, and is held until it can: {}", plan.queue(), reason);
        }
        failing = true;
        return false;
    }
}
