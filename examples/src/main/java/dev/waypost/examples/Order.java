package dev.waypost.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.Delivery;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.LinkedBlockingQueue;

/** Each order's events come one at a time and in sequence, and a slow order holds up no other. */
public final class Order {
    public static void main(String[] args) throws Exception {
        var factory = new ConnectionFactory();
        factory.setUri(args.length > 0 ? args[0] : "amqp://127.0.0.1:5672");
        try (var connection = factory.newConnection()) {
            var channel = connection.createChannel();
            // Exclusive, so that nothing is left for the next run.
            channel.queueDeclare("example.orders", false, true, false, null);
            for (String order : List.of("order 1", "order 2")) {
                var keyed = new BasicProperties.Builder().headers(Map.of("x-order-key", order));
                for (String event : List.of("placed", "paid")) {
                    channel.basicPublish("", "example.orders", keyed.build(), (order + " " + event).getBytes(UTF_8));
                }
            }

            var inbox = new LinkedBlockingQueue<Delivery>();
            channel.basicConsume("example.orders", false, (tag, event) -> inbox.add(event), tag -> {});

            // Until this is acknowledged, the broker keeps back the rest of order 1, and only that.
            Delivery slow = inbox.take();
            System.out.println("Still working on: " + new String(slow.getBody(), UTF_8));
            finish(channel, inbox.take());
            finish(channel, inbox.take());
            finish(channel, slow);
            finish(channel, inbox.take());
        }
    }

    private static void finish(Channel channel, Delivery event) throws IOException {
        System.out.println("Done: " + new String(event.getBody(), UTF_8));
        channel.basicAck(event.getEnvelope().getDeliveryTag(), false);
    }
}
