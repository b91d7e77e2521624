package dev.waypost.bus.internal.amqp;

import com.rabbitmq.client.AMQP;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.Arrival;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Headers;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One AMQP delivery. Waypost retries and dead-letters it by a control message; on RabbitMQ, a copy is published. */
final class AmqpArrival implements Arrival {
    private final Session session;
    private final Settler settler;
    private final long tag;
    private final AMQP.BasicProperties properties;
    private final Envelope envelope;
    private final int failures;
    private final AtomicBoolean decided = new AtomicBoolean();

    AmqpArrival(Session session, Settler settler, com.rabbitmq.client.Delivery delivery, @Nullable String idScope) {
        this.session = session;
        this.settler = settler;
        this.tag = delivery.getEnvelope().getDeliveryTag();
        this.properties = delivery.getProperties();
        this.envelope = Wire.read(delivery.getEnvelope(), properties, delivery.getBody(), idScope)
                .with(Headers.BROKER_GROUP, session.brokerGroup());
        String count = Wire.header(properties, session.isWaypost() ? Wire.DELIVERY_COUNT : Wire.FAILURES);
        this.failures = !count.isEmpty() && count.matches("[0-9]{1,9}")
                ? Integer.parseInt(count)
                : settler.countedHere(envelope.id());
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
        return session.server();
    }

    @Override
    public int failures() {
        return failures;
    }

    @Override
    public boolean isHeld() {
        return session.isAlive();
    }

    @Override
    public void ack() {
        if (decided.compareAndSet(false, true)) {
            settler.forget(envelope.id());
            session.ack(this);
        }
    }

    @Override
    public void retry(Duration wait, String error, boolean countsAsFailure) {
        var due = Deadline.in(wait);
        settle(
                () -> session.isWaypost()
                        ? settler.retryInPlace(this, wait, error, countsAsFailure)
                        : settler.retryAsCopy(this, due.left().plusMillis(1), countsAsFailure),
                () -> {});
    }

    @Override
    public void kill(String error, boolean holdsKey, Runnable onceDead) {
        settler.forget(envelope.id());
        settle(() -> settler.kill(this, error, holdsKey, session.isWaypost()), onceDead);
    }

    @Override
    public void giveUp() {
        session.abandon();
    }

    /** Acks once the request has succeeded: a copy needs that, and after a control message an ack is harmless. */
    private void settle(BooleanSupplier request, Runnable afterwards) {
        if (isHeld() && decided.compareAndSet(false, true)) {
            session.insist(() -> {
                boolean settled = request.getAsBoolean();
                if (settled) {
                    session.ack(this);
                    afterwards.run();
                }
                return settled;
            });
        }
    }
}
