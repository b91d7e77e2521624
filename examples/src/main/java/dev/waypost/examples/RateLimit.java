package dev.waypost.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.Delivery;
import java.util.Map;
import java.util.concurrent.LinkedBlockingQueue;

/** A burst of payouts reaches the bank at two a second; the rest wait in the queue. */
public final class RateLimit {
    public static void main(String[] args) throws Exception {
        var factory = new ConnectionFactory();
        factory.setUri(args.length > 0 ? args[0] : "amqp://127.0.0.1:5672");
        try (var connection = factory.newConnection()) {
            var channel = connection.createChannel();
            Map<String, Object> arguments = Map.of("x-rate-limit", 2, "x-rate-period", 1000);
            // Exclusive, so that nothing is left for the next run.
            channel.queueDeclare("example.payouts", false, true, false, arguments);

            for (int number = 1; number <= 5; number++) {
                channel.basicPublish("", "example.payouts", null, ("payout " + number).getBytes(UTF_8));
            }
            System.out.println("Queued 5 payouts at once");

            long startNanos = System.nanoTime();
            var inbox = new LinkedBlockingQueue<Delivery>();
            channel.basicConsume("example.payouts", true, (tag, payout) -> inbox.add(payout), tag -> {});
            for (int i = 0; i < 5; i++) {
                System.out.println("Sent " + new String(inbox.take().getBody(), UTF_8));
            }
            double seconds = (System.nanoTime() - startNanos) / 1e9;
            System.out.println("That took " + (seconds > 1 ? "more" : "less") + " than a second");
        }
    }
}
