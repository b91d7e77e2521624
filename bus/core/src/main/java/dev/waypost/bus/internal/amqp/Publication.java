package dev.waypost.bus.internal.amqp;

import com.rabbitmq.client.AMQP;
import dev.waypost.bus.internal.transport.Headers;
import java.util.Map;
import java.util.Optional;

/** The arguments of one {@code basic.publish}. */
@SuppressWarnings("ArrayRecordComponent")
record Publication(
        String exchange, String routingKey, boolean mandatory, AMQP.BasicProperties properties, byte[] body) {
    static Publication control(String action, Map<String, Object> headers) {
        var properties = new AMQP.BasicProperties.Builder().headers(headers).build();
        return new Publication(Wire.CONTROL_EXCHANGE, action, false, properties, new byte[0]);
    }

    /** Whether this republishes a delivered message to one queue, through an exchange that is already declared. */
    boolean isCopy() {
        return Wire.hasHeader(properties, Wire.TOPIC);
    }

    /** The broker answers a probe with a nack if there is no route. */
    boolean isProbe() {
        return exchange.equals(Wire.CONTROL_EXCHANGE) && routingKey.equals(Wire.PROBE);
    }

    /** The Waypost feature that this publish needs, if any. */
    Optional<String> need() {
        if (Wire.hasHeader(properties, Headers.PREPARE)) {
            return Optional.of("Two-phase publish");
        }
        if (exchange.equals(Wire.CONTROL_EXCHANGE)) {
            return Optional.of(isProbe() ? "Asking for a route" : "Cancelling without a database");
        }
        return !isCopy() && Wire.hasHeader(properties, Headers.ORDER_KEY)
                ? Optional.of("Order by key")
                : Optional.empty();
    }
}
