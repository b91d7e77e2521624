package dev.waypost.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.DeliverCallback;
import com.rabbitmq.client.Delivery;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** A failing payment is retried after 200, 400 and 800 ms, and then moves to the dead queue. */
public final class Retry {
    public static void main(String[] args) throws Exception {
        var factory = new ConnectionFactory();
        factory.setUri(args.length > 0 ? args[0] : "amqp://127.0.0.1:5672");
        try (var connection = factory.newConnection()) {
            var channel = connection.createChannel();
            Map<String, Object> arguments = Map.of(
                    "x-delayed-retry-min", 200,
                    "x-delayed-retry-multiplier", 2,
                    "x-delayed-retry-max", 60_000,
                    "x-delivery-limit", 3);
            // Exclusive, so that nothing is left for the next run.
            channel.queueDeclare("example.payments", false, true, false, arguments);
            // The broker would create this one at the first dead letter, but a consumer needs it sooner.
            channel.queueDeclare("example.payments.dead", false, true, false, null);
            channel.basicPublish("", "example.payments", null, "payment 1".getBytes(UTF_8));

            DeliverCallback charge = (tag, payment) -> {
                var headers = payment.getProperties().getHeaders();
                var failures = headers == null ? 0 : headers.getOrDefault("x-delivery-count", 0);
                System.out.println("The bank is down (earlier failures: " + failures + ")");
                channel.basicReject(payment.getEnvelope().getDeliveryTag(), /* requeue= */ true);
            };
            channel.basicConsume("example.payments", false, charge, tag -> {});

            var dead = new CompletableFuture<Delivery>();
            channel.basicConsume("example.payments.dead", true, (tag, payment) -> dead.complete(payment), tag -> {});
            System.out.println(
                    "In example.payments.dead: " + new String(dead.get().getBody(), UTF_8));
        }
    }
}
