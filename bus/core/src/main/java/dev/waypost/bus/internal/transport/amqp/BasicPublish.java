package dev.waypost.bus.internal.transport.amqp;

import com.rabbitmq.client.AMQP;
import dev.waypost.bus.internal.transport.BrokerFeatures;
import dev.waypost.bus.internal.transport.Headers;
import java.util.Map;
import java.util.Optional;

/** The arguments of one {@code basic.publish}. */
@SuppressWarnings("ArrayRecordComponent")
record BasicPublish(
        String exchange, String routingKey, boolean mandatory, AMQP.BasicProperties properties, byte[] body) {
    static BasicPublish control(String action, Map<String, Object> headers) {
        var properties = new AMQP.BasicProperties.Builder().headers(headers).build();
        return new BasicPublish(AmqpCodec.CONTROL_EXCHANGE, action, false, properties, new byte[0]);
    }

    /** Whether this republishes a delivered message to one queue, through an exchange that is already declared. */
    boolean isCopy() {
        return AmqpCodec.hasHeader(properties, AmqpCodec.TOPIC);
    }

    /** The broker answers a probe with a nack if there is no route. */
    boolean isProbe() {
        return exchange.equals(AmqpCodec.CONTROL_EXCHANGE) && routingKey.equals(AmqpCodec.PROBE);
    }

    /** The Waypost feature that this publish needs, if any. */
    Optional<String> requiredFeature() {
        if (AmqpCodec.hasHeader(properties, Headers.PREPARE)) {
            return Optional.of(BrokerFeatures.TWO_PHASE_PUBLISH);
        }
        if (exchange.equals(AmqpCodec.CONTROL_EXCHANGE)) {
            return Optional.of(isProbe() ? "Asking for a route" : "Cancelling without a database");
        }
        return !isCopy() && AmqpCodec.hasHeader(properties, Headers.ORDER_KEY)
                ? Optional.of(BrokerFeatures.ORDER_BY_KEY)
                : Optional.empty();
    }
}
