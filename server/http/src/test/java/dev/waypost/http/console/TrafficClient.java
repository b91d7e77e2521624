package dev.waypost.http.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.GetResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** An application that makes the traffic which the console is to show. Each step is confirmed when it returns. */
final class TrafficClient {
    private final Channel channel;

    TrafficClient(Channel channel) throws IOException {
        this.channel = channel;
        channel.confirmSelect();
    }

    Channel channel() {
        return channel;
    }

    static AMQP.BasicProperties.Builder message(String id) {
        return new AMQP.BasicProperties.Builder().messageId(id);
    }

    void declare(String queue, Map<String, Object> arguments) throws IOException {
        channel.queueDeclare(queue, true, false, false, arguments);
    }

    /** One message for each id, which is also its body. */
    void send(String queue, String... ids) throws Exception {
        for (String id : ids) {
            send(queue, message(id), id);
        }
    }

    void send(String queue, AMQP.BasicProperties.Builder properties, String body) throws Exception {
        publish("", queue, properties, body.getBytes(UTF_8));
    }

    void publish(String exchange, String routingKey, AMQP.BasicProperties.Builder properties, byte[] body)
            throws Exception {
        channel.basicPublish(exchange, routingKey, properties.build(), body);
        channel.waitForConfirmsOrDie();
    }

    /** Consumes the next message and dead-letters it. */
    void deadLetter(String queue, String error) throws Exception {
        settle(queue, "dead", Map.of("x-error", error));
    }

    /** Consumes the next message and nacks it, for a retry after this long. */
    void fail(String queue, String error, int retryInMillis) throws Exception {
        settle(queue, "retry", Map.of("x-error", error, "x-deliver-in", retryInMillis));
    }

    /** Takes and acks every message that is ready, and returns their bodies. */
    List<String> drain(String queue) throws IOException {
        List<String> bodies = new ArrayList<>();
        for (GetResponse got = channel.basicGet(queue, false); got != null; got = channel.basicGet(queue, false)) {
            bodies.add(new String(got.getBody(), UTF_8));
            channel.basicAck(got.getEnvelope().getDeliveryTag(), false);
        }
        return bodies;
    }

    long ready(String queue) throws IOException {
        return channel.messageCount(queue);
    }

    private void settle(String queue, String controlKey, Map<String, Object> details) throws Exception {
        BlockingQueue<Delivery> deliveries = new LinkedBlockingQueue<>();
        channel.basicQos(1);
        channel.basicConsume(
                queue,
                false,
                "worker",
                false,
                false,
                Map.of("x-receipts", true),
                (tag, delivery) -> deliveries.add(delivery),
                tag -> {});
        Map<String, Object> headers = new HashMap<>(details);
        headers.put("x-receipt", deliveries.take().getProperties().getHeaders().get("x-receipt"));
        channel.basicCancel("worker");
        publish("waypost.control", controlKey, message(null).headers(headers), new byte[0]);
    }
}
