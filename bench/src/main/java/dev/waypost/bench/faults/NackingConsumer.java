package dev.waypost.bench.faults;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import dev.waypost.bench.cluster.NodeProcess;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CountDownLatch;

/** Consumes a queue, and nacks each message until the broker has counted the failures that the message asks for. */
record NackingConsumer(HistoryRecorder recorder, String queue) implements ReconnectingClient.Work {
    private static final int PREFETCH = 50;

    @Override
    public void run(Channel channel, NodeProcess node) throws IOException, InterruptedException {
        long connection = recorder.newNumber();
        CountDownLatch closed = new CountDownLatch(1);
        channel.addShutdownListener(cause -> closed.countDown());
        channel.basicQos(PREFETCH);
        recorder.add(new HistoryEvent.Subscribing(connection));
        channel.basicConsume(
                queue, (tag, delivery) -> take(delivery, channel, connection, node), tag -> closed.countDown());
        closed.await();
    }

    private void take(Delivery delivery, Channel channel, long connection, NodeProcess node) throws IOException {
        long number = Long.parseLong(delivery.getProperties().getMessageId());
        Map<String, Object> headers = delivery.getProperties().getHeaders();
        int failures = count(headers, "x-delivery-count");
        boolean isIntact = Arrays.equals(delivery.getBody(), PlannedMessage.body(number));
        recorder.add(new HistoryEvent.Delivered(
                number, count(headers, PlannedMessage.COPY), failures, isIntact, connection, node.name));
        long tag = delivery.getEnvelope().getDeliveryTag();
        if (failures < count(headers, PlannedMessage.FAILURES)) {
            channel.basicNack(tag, false, true);
        } else {
            recorder.add(new HistoryEvent.Acked(number));
            channel.basicAck(tag, false);
        }
    }

    private static int count(Map<String, Object> headers, String name) {
        return ((Number) headers.getOrDefault(name, 0)).intValue();
    }
}
