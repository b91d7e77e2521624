package dev.waypost.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.GetResponse;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** The courier gets orders that are express or fragile; the insurer only those that are both. */
public final class Tags {
    public static void main(String[] args) throws Exception {
        var factory = new ConnectionFactory();
        factory.setUri(args.length > 0 ? args[0] : "amqp://127.0.0.1:5672");
        try (var connection = factory.newConnection()) {
            var channel = connection.createChannel();
            // Auto-delete and exclusive, so that nothing is left for the next run.
            channel.exchangeDeclare("example.shipping", "fanout", false, true, null);
            channel.queueDeclare("example.courier", false, true, false, null);
            channel.queueDeclare("example.insurer", false, true, false, null);
            Map<String, Object> either = Map.of("x-tags", "express,fragile");
            Map<String, Object> both = Map.of("x-tags", "express,fragile", "x-tags-match", "all");
            channel.queueBind("example.courier", "example.shipping", "", either);
            channel.queueBind("example.insurer", "example.shipping", "", both);

            channel.confirmSelect();
            ship(channel, "order 1", List.of("express"));
            ship(channel, "order 2", List.of("express", "fragile"));
            ship(channel, "order 3", List.of("bulky"));
            channel.waitForConfirmsOrDie();

            for (String queue : List.of("example.courier", "example.insurer")) {
                GetResponse order;
                while ((order = channel.basicGet(queue, true)) != null) {
                    System.out.println(queue + " got " + new String(order.getBody(), UTF_8));
                }
            }
        }
    }

    private static void ship(Channel channel, String order, List<String> tags) throws IOException {
        var properties = new BasicProperties.Builder().headers(Map.of("x-tags", tags));
        channel.basicPublish("example.shipping", "", properties.build(), order.getBytes(UTF_8));
        System.out.println("Shipping " + order + ": " + String.join(", ", tags));
    }
}
