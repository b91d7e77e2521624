package dev.waypost.bench;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeoutException;

/** Competing consumers. Each has a connection and a thread, so that the client's dispatch pool limits nothing. */
record ConsumerGroup(int consumers, int prefetch) {
    interface Handler {
        void handle(int number) throws InterruptedException;
    }

    /** Returns once the messages numbered from 0 are all handled and acknowledged. Connecting is not timed. */
    ArrivalTracker.Timing drain(BrokerProcess broker, String queue, int messages, Handler handler)
            throws IOException, TimeoutException, InterruptedException, ExecutionException {
        List<Channel> channels = new ArrayList<>();
        ExecutorService threads = Executors.newFixedThreadPool(consumers);
        try {
            while (channels.size() < consumers) {
                Channel channel = broker.channelTo(queue);
                channels.add(channel);
                channel.basicQos(prefetch);
            }
            ArrivalTracker arrivals = new ArrivalTracker(queue, messages);
            for (Channel channel : channels) {
                threads.execute(() -> {
                    try {
                        consume(channel, queue, arrivals, handler);
                    } catch (IOException | InterruptedException | RuntimeException failure) {
                        arrivals.fail(failure);
                    }
                });
            }
            ArrivalTracker.Timing timing = arrivals.await();
            for (Channel channel : channels) {
                channel.getConnection().close();
            }
            return timing;
        } finally {
            threads.shutdownNow();
        }
    }

    /**
     * Acks in batches to save CPU, but never waits to fill a batch, since that would block the messages' order keys.
     */
    private void consume(Channel channel, String queue, ArrivalTracker arrivals, Handler handler)
            throws IOException, InterruptedException {
        BlockingQueue<Delivery> arrived = new LinkedBlockingQueue<>();
        channel.addShutdownListener(arrivals::fail);
        channel.basicConsume(queue, false, (tag, delivery) -> arrived.add(delivery), tag -> {});
        List<Delivery> batch = new ArrayList<>();
        while (true) {
            batch.add(arrived.take());
            arrived.drainTo(batch, prefetch / 4);
            for (Delivery delivery : batch) {
                handler.handle(arrivals.add(NumberBody.read(delivery.getBody())));
            }
            channel.basicAck(batch.get(batch.size() - 1).getEnvelope().getDeliveryTag(), true);
            arrivals.settled(batch.size());
            batch.clear();
        }
    }
}
