package dev.waypost.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.Delivery;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.LinkedBlockingQueue;

/** A worker asks for a refund again later, then gives it up, and each time says why. */
public final class Control {
    public static void main(String[] args) throws Exception {
        var factory = new ConnectionFactory();
        factory.setUri(args.length > 0 ? args[0] : "amqp://127.0.0.1:5672");
        try (var connection = factory.newConnection()) {
            var channel = connection.createChannel();
            // Exclusive, so that nothing is left for the next run.
            channel.queueDeclare("example.refunds", false, true, false, null);
            channel.queueDeclare("example.refunds.dead", false, true, false, null);
            channel.basicPublish("", "example.refunds", null, "refund 1".getBytes(UTF_8));

            var inbox = new LinkedBlockingQueue<Delivery>();
            Map<String, Object> withReceipts = Map.of("x-receipts", true);
            channel.basicConsume("example.refunds", false, withReceipts, (tag, refund) -> inbox.add(refund), tag -> {});

            // These settle the delivery, so no ack follows.
            control(channel, "retry", inbox.take(), Map.of("x-error", "the bank is busy", "x-deliver-in", 500));
            control(channel, "dead", inbox.take(), Map.of("x-error", "the account is closed"));

            channel.basicConsume("example.refunds.dead", true, (tag, refund) -> inbox.add(refund), tag -> {});
            Delivery dead = inbox.take();
            Object error = dead.getProperties().getHeaders().get("x-error");
            System.out.println("In example.refunds.dead: " + new String(dead.getBody(), UTF_8) + ", because " + error);
        }
    }

    private static void control(Channel channel, String action, Delivery refund, Map<String, Object> details)
            throws IOException {
        var headers = new HashMap<>(details);
        headers.put("x-receipt", refund.getProperties().getHeaders().get("x-receipt"));
        var properties = new BasicProperties.Builder().headers(headers).build();
        channel.basicPublish("waypost.control", action, properties, new byte[0]);
        System.out.println(new String(refund.getBody(), UTF_8) + " -> " + action + ": " + details.get("x-error"));
    }
}
