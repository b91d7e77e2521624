package dev.waypost.bench.survival;

import com.rabbitmq.client.DeliverCallback;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.Envelope;
import dev.waypost.bench.cluster.Guarantee;
import dev.waypost.bench.cluster.Violations;
import java.util.function.Supplier;

/** Checks that {@link NumberedMessage}s arrive once each, in order and whole. It acks nothing. */
final class ArrivalChecker implements DeliverCallback {
    final StallMeter arrived = new StallMeter();

    private final Violations violations;
    private volatile long lastTag;

    ArrivalChecker(Violations violations) {
        this.violations = violations;
    }

    long lastTag() {
        return lastTag;
    }

    @Override
    public void handle(String consumerTag, Delivery delivery) {
        NumberedMessage message = NumberedMessage.of(delivery.getProperties());
        Envelope envelope = delivery.getEnvelope();
        long expected = arrived.count();
        Supplier<String> evidence = () ->
                "%s came as %s, when number %d was due after tag %d".formatted(message, envelope, expected, lastTag);
        if (envelope.isRedeliver() || envelope.getDeliveryTag() <= lastTag) {
            violations.add(Guarantee.NOT_DELIVERED_TWICE, evidence.get());
        } else {
            violations.expect(Guarantee.ARRIVES_ONCE_IN_ORDER, message.number() == expected, evidence);
        }
        violations.expect(Guarantee.NONE_INVENTED, message.hasBody(delivery.getBody()), evidence);
        lastTag = envelope.getDeliveryTag();
        arrived.advanceTo(message.number() + 1);
    }
}
