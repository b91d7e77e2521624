package dev.waypost.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.GetResponse;
import java.util.List;
import java.util.Map;

/** A payment that is sent twice is confirmed twice and charged once. */
public final class Deduplication {
    public static void main(String[] args) throws Exception {
        var factory = new ConnectionFactory();
        factory.setUri(args.length > 0 ? args[0] : "amqp://127.0.0.1:5672");
        try (var connection = factory.newConnection()) {
            var channel = connection.createChannel();
            // Exclusive, so that nothing is left for the next run.
            channel.queueDeclare("example.charges", false, true, false, Map.of("x-dedup-window", 3_600_000));

            channel.confirmSelect();
            // A publisher that missed a confirm cannot know whether its message arrived, so it sends it again.
            for (String id : List.of("payment-1", "payment-1", "payment-2")) {
                var properties = new BasicProperties.Builder().messageId(id).build();
                channel.basicPublish("", "example.charges", properties, "25 EUR".getBytes(UTF_8));
                channel.waitForConfirmsOrDie();
                System.out.println("Confirmed " + id);
            }

            GetResponse payment;
            while ((payment = channel.basicGet("example.charges", true)) != null) {
                String amount = new String(payment.getBody(), UTF_8);
                System.out.println(
                        "Charged " + amount + " for " + payment.getProps().getMessageId());
            }
        }
    }
}
