package dev.waypost.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.Delivery;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** A price quote expires on time, although one that lives longer stands ahead of it. */
public final class Expiry {
    public static void main(String[] args) throws Exception {
        var factory = new ConnectionFactory();
        factory.setUri(args.length > 0 ? args[0] : "amqp://127.0.0.1:5672");
        try (var connection = factory.newConnection()) {
            var channel = connection.createChannel();
            Map<String, Object> arguments = Map.of(
                    "x-message-ttl", 3_600_000,
                    "x-dead-letter-exchange", "",
                    "x-dead-letter-routing-key", "example.quotes.expired");
            // Exclusive, so that nothing is left for the next run.
            channel.queueDeclare("example.quotes", false, true, false, arguments);
            channel.queueDeclare("example.quotes.expired", false, true, false, null);

            channel.basicPublish("", "example.quotes", null, "quote 1".getBytes(UTF_8));
            System.out.println("Offered quote 1 for an hour");
            var shortLived = new BasicProperties.Builder().expiration("500").build();
            channel.basicPublish("", "example.quotes", shortLived, "quote 2".getBytes(UTF_8));
            System.out.println("Offered quote 2 for 500 ms");

            var expired = new CompletableFuture<Delivery>();
            channel.basicConsume("example.quotes.expired", true, (tag, quote) -> expired.complete(quote), tag -> {});
            System.out.println("Expired: " + new String(expired.get().getBody(), UTF_8));

            var open = channel.basicGet("example.quotes", true);
            System.out.println("Still open: " + new String(open.getBody(), UTF_8));
        }
    }
}
