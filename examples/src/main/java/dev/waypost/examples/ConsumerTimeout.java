package dev.waypost.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.Delivery;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The active worker hangs on an invoice, so the broker cancels it and hands over to the standby. */
public final class ConsumerTimeout {
    public static void main(String[] args) throws Exception {
        var factory = new ConnectionFactory();
        factory.setUri(args.length > 0 ? args[0] : "amqp://127.0.0.1:5672");
        try (var connection = factory.newConnection()) {
            var channel = connection.createChannel();
            // Exclusive, so that nothing is left for the next run.
            channel.queueDeclare("example.invoices", false, true, false, Map.of("x-single-active-consumer", true));

            var stuck = new CompletableFuture<Delivery>();
            var cancelled = new CompletableFuture<String>();
            Map<String, Object> timeout = Map.of("x-consumer-timeout", 1000, "x-timeout-action", "cancel");
            channel.basicConsume(
                    "example.invoices", false, timeout, (tag, invoice) -> stuck.complete(invoice), cancelled::complete);

            var standby = connection.createChannel();
            var handedOver = new CompletableFuture<Delivery>();
            standby.basicConsume("example.invoices", false, (tag, invoice) -> handedOver.complete(invoice), tag -> {});

            channel.basicPublish("", "example.invoices", null, "invoice 1".getBytes(UTF_8));
            System.out.println(
                    "The active worker hangs on " + new String(stuck.get().getBody(), UTF_8));
            cancelled.get();
            System.out.println("The broker cancelled the active worker");

            Delivery invoice = handedOver.get();
            System.out.println("The standby booked " + new String(invoice.getBody(), UTF_8));
            standby.basicAck(invoice.getEnvelope().getDeliveryTag(), false);
        }
    }
}
