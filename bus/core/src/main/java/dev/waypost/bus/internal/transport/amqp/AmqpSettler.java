package dev.waypost.bus.internal.transport.amqp;

import com.rabbitmq.client.ShutdownSignalException;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.Headers;
import dev.waypost.bus.internal.transport.QueueSpec;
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
final class AmqpSettler {
    private static final Logger LOG = LoggerFactory.getLogger(AmqpSettler.class);
    private static final Duration CONFIRM_TIMEOUT = Duration.ofSeconds(15);
    private static final int MAX_LOCAL_COUNTS = 100_000;

    private final BrokerConnection connection;
    private final ConfirmingSender controls;
    private final ConfirmingSender messages;
    private final QueueSpec spec;
    private final GroupExchange direct;
    private volatile boolean failing;

    /** Counted here for a queue that is declared as CAP does: it has no delivery limit, so Waypost sends no count. */
    private final Map<String, Integer> failuresById = Collections.synchronizedMap(new LinkedHashMap<>() {
        @Override
        protected boolean removeEldestEntry(Map.Entry<String, Integer> eldest) {
            return size() > MAX_LOCAL_COUNTS;
        }
    });

    AmqpSettler(BrokerConnection connection, ConfirmingSender controls, ConfirmingSender messages, QueueSpec spec) {
        this.connection = connection;
        this.controls = controls;
        this.messages = messages;
        this.spec = spec;
        this.direct = GroupExchange.forDeadQueue(spec.deadQueue());
    }

    int localFailureCount(String id) {
        return failuresById.getOrDefault(id, 0);
    }

    void clearFailureCount(String id) {
        failuresById.remove(id);
    }

    void touch(List<AmqpInboundMessage> unacked) {
        if (!unacked.isEmpty()) {
            controls.send(
                    unacked.stream().map(it -> control("touch", it, Map.of())).toList(), Deadline.in(CONFIRM_TIMEOUT));
        }
    }

    boolean retryInPlace(AmqpInboundMessage inbound, Duration wait, String error, boolean counts) {
        if (counts && spec.capTtl() != null) {
            failuresById.put(inbound.envelope().id(), inbound.failures() + 1);
        }
        return send(
                controls,
                control(
                        "retry",
                        inbound,
                        Map.of("x-deliver-in", wait.toMillis(), AmqpCodec.ERROR, error, "x-counts", counts)));
    }

    boolean retryAsCopy(AmqpInboundMessage inbound, Duration wait, boolean counts) {
        Map<String, Object> headers = Map.of(
                Headers.DELIVER_AT,
                String.valueOf(System.currentTimeMillis() + wait.toMillis()),
                AmqpCodec.FAILURES,
                inbound.failures() + (counts ? 1 : 0));
        try {
            return send(
                    messages,
                    copy(inbound, DelayQueues.declare(connection, direct, spec.queue(), wait), spec.queue(), headers));
        } catch (IOException | TimeoutException | ShutdownSignalException e) {
            return failed(BrokerConnection.reason(e));
        }
    }

    /** A temporary queue uses a copy: Waypost would give it a dead queue of its own, which nobody would ever read. */
    boolean deadLetter(AmqpInboundMessage inbound, String error, boolean holdsKey, boolean waypost) {
        if (waypost && !spec.temporary()) {
            return send(controls, control("dead", inbound, Map.of(AmqpCodec.ERROR, error, "x-hold-key", holdsKey)));
        }
        try (var channel = connection.openChannel()) {
            channel.queueDeclare(spec.deadQueue(), true, false, false, Map.of());
            direct.bind(channel, spec.deadQueue());
        } catch (IOException | TimeoutException | ShutdownSignalException e) {
            return failed(BrokerConnection.reason(e));
        }
        return send(messages, copy(inbound, direct.name(), spec.deadQueue(), Map.of(AmqpCodec.ERROR, error)));
    }

    private static BasicPublish control(String action, AmqpInboundMessage inbound, Map<String, Object> more) {
        var headers = new HashMap<>(more);
        headers.put(AmqpCodec.RECEIPT, AmqpCodec.header(inbound.properties(), AmqpCodec.RECEIPT));
        return BasicPublish.control(action, headers);
    }

    private static BasicPublish copy(
            AmqpInboundMessage inbound, String exchange, String queue, Map<String, Object> more) {
        var envelope = inbound.envelope();
        return new BasicPublish(
                exchange, queue, true, AmqpCodec.copy(inbound.properties(), envelope, more), envelope.body());
    }

    private boolean send(ConfirmingSender sender, BasicPublish publish) {
        var outcome = sender.send(publish, Deadline.in(CONFIRM_TIMEOUT));
        if (!outcome.isSent()) {
            return failed(outcome.reason());
        }
        failing = false;
        return true;
    }

    private boolean failed(String reason) {
        if (!failing) {
            LOG.warn("A message of {} cannot be settled, and is held until it can: {}", spec.queue(), reason);
        }
        failing = true;
        return false;
    }
}
