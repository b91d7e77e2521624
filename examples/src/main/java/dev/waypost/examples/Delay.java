package dev.waypost.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.Delivery;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.LinkedBlockingQueue;

/** Schedules payment reminders, and cancels the one for an order that is paid. */
public final class Delay {
    public static void main(String[] args) throws Exception {
        var factory = new ConnectionFactory();
        factory.setUri(args.length > 0 ? args[0] : "amqp://127.0.0.1:5672");
        try (var connection = factory.newConnection()) {
            var channel = connection.createChannel();
            // Exclusive, so that nothing is left for the next run.
            channel.queueDeclare("example.emails", false, true, false, null);

            // The transaction is optional: it keeps the cancellation from coming too late for so short a delay.
            channel.txSelect();
            schedule(channel, "reminder-1", 500);
            schedule(channel, "reminder-2", 1000);
            schedule(channel, "receipt-1", 0);
            var cancel = new BasicProperties.Builder().headers(Map.of("x-message-id", "reminder-1"));
            channel.basicPublish("waypost.control", "cancel", cancel.build(), new byte[0]);
            channel.txCommit();
            System.out.println("Order 1 is paid: cancelled reminder-1");

            var inbox = new LinkedBlockingQueue<Delivery>();
            channel.basicConsume("example.emails", true, (tag, email) -> inbox.add(email), tag -> {});
            for (int i = 0; i < 2; i++) {
                System.out.println("Received " + new String(inbox.take().getBody(), UTF_8));
            }
        }
    }

    private static void schedule(Channel channel, String id, int delayMillis) throws IOException {
        var properties = new BasicProperties.Builder().messageId(id).headers(Map.of("x-deliver-in", delayMillis));
        channel.basicPublish("", "example.emails", properties.build(), id.getBytes(UTF_8));
        System.out.println("Scheduled " + id + " in " + delayMillis + " ms");
    }
}
