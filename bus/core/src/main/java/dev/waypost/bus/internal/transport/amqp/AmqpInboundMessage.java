package dev.waypost.bus.internal.transport.amqp;

import com.rabbitmq.client.AMQP;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Headers;
import dev.waypost.bus.internal.transport.InboundMessage;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One AMQP delivery. Waypost retries and dead-letters it by a control message; on RabbitMQ, a copy is published. */
final class AmqpInboundMessage implements InboundMessage {
    private final ConsumerChannel consumerChannel;
    private final AmqpSettler settler;
    private final long tag;
    private final AMQP.BasicProperties properties;
    private final Envelope envelope;
    private final int failures;
    private final AtomicBoolean settled = new AtomicBoolean();

    AmqpInboundMessage(
            ConsumerChannel consumerChannel,
            AmqpSettler settler,
            com.rabbitmq.client.Delivery delivery,
            @Nullable String idScope) {
        this.consumerChannel = consumerChannel;
        this.settler = settler;
        this.tag = delivery.getEnvelope().getDeliveryTag();
        this.properties = delivery.getProperties();
        this.envelope = AmqpCodec.decode(delivery.getEnvelope(), properties, delivery.getBody(), idScope)
                .with(Headers.BROKER_GROUP, consumerChannel.brokerGroup());
        String count = AmqpCodec.header(
                properties, consumerChannel.isWaypost() ? AmqpCodec.DELIVERY_COUNT : AmqpCodec.FAILURES);
        this.failures = !count.isEmpty() && count.matches("[0-9]{1,9}")
                ? Integer.parseInt(count)
                : settler.localFailureCount(envelope.id());
    }

    long tag() {
        return tag;
    }

    AMQP.BasicProperties properties() {
        return properties;
    }

    @Override
    public Envelope envelope() {
        return envelope;
    }

    @Override
    public String server() {
        return consumerChannel.server();
    }

    @Override
    public int failures() {
        return failures;
    }

    @Override
    public boolean isInFlight() {
        return consumerChannel.isAlive();
    }

    @Override
    public void ack() {
        if (settled.compareAndSet(false, true)) {
            settler.clearFailureCount(envelope.id());
            consumerChannel.ack(this);
        }
    }

    @Override
    public void retry(Duration wait, String error, boolean countsAsFailure) {
        var due = Deadline.in(wait);
        settle(
                () -> consumerChannel.isWaypost()
                        ? settler.retryInPlace(this, wait, error, countsAsFailure)
                        : settler.retryAsCopy(this, due.left().plusMillis(1), countsAsFailure),
                () -> {});
    }

    @Override
    public void deadLetter(String error, boolean holdsKey, Runnable onceDead) {
        settler.clearFailureCount(envelope.id());
        settle(() -> settler.deadLetter(this, error, holdsKey, consumerChannel.isWaypost()), onceDead);
    }

    @Override
    public void abandon() {
        consumerChannel.abandon();
    }

    /** Acks once the request has succeeded: a copy needs that, and after a control message an ack is harmless. */
    private void settle(BooleanSupplier request, Runnable afterwards) {
        if (isInFlight() && settled.compareAndSet(false, true)) {
            consumerChannel.settleOrRetryLater(() -> {
                boolean settled = request.getAsBoolean();
                if (settled) {
                    consumerChannel.ack(this);
                    afterwards.run();
                }
                return settled;
            });
        }
    }
}
