package dev.waypost.bench.survival;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waypost.bench.NumberedPublisher;
import dev.waypost.bench.cluster.Guarantee;
import dev.waypost.bench.cluster.Violations;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Publishes at a steady rate and consumes its own messages, so that some of each are in flight at every fault. */
final class MessageStream extends SurvivalCheck {
    private static final String REPLY_TO = "amq.rabbitmq.reply-to";
    private static final int WINDOW = 1000;
    private static final int LARGE_EVERY = 250;
    private static final int TRANSACTION_SIZE = 3;

    final ConfirmChecker confirms;

    private final Kind kind;
    private final String queue;
    private final Thread publisher;
    private volatile long published;

    enum Kind {
        DURABLE(Guarantee.DURABLE_QUEUE_FLOWS),
        EXCLUSIVE(Guarantee.EXCLUSIVE_QUEUE_KEPT),
        AUTO_DELETE(Guarantee.AUTO_DELETE_QUEUE_KEPT),
        /** All go to one reply address, which so has to stay valid. */
        DIRECT_REPLIES(Guarantee.DIRECT_REPLIES_KEPT),
        /** With commits in place of confirms. */
        TRANSACTIONS(Guarantee.TRANSACTION_KEPT);

        private final Guarantee guarantee;

        Kind(Guarantee guarantee) {
            this.guarantee = guarantee;
        }
    }

    MessageStream(Kind kind, int perSecond, Connection connection, Violations violations) throws IOException {
        super(kind.guarantee, connection, violations);
        this.kind = kind;
        confirms = new ConfirmChecker(violations);
        if (kind == Kind.DIRECT_REPLIES) {
            consume(REPLY_TO, true, arrivals);
            queue = replyAddress();
        } else {
            queue = switch (kind) {
                case EXCLUSIVE ->
                    channel.queueDeclare("", false, true, false, Map.of()).getQueue();
                case AUTO_DELETE ->
                    channel.queueDeclare("", false, false, true, Map.of()).getQueue();
                default -> declareDurableQueue();
            };
            consume(queue, false, this::checkAndAck);
        }
        if (kind == Kind.TRANSACTIONS) {
            channel.txSelect();
        } else {
            channel.addConfirmListener(confirms);
            channel.confirmSelect();
        }
        publisher = new Thread(() -> publish(1_000_000_000L / perSecond), "stream-" + kind);
        publisher.setDaemon(true);
        publisher.start();
    }

    /** Waits until a message that is published from now on has been confirmed, and has arrived. */
    @Override
    void afterFault() throws InterruptedException, TimeoutException {
        long count = published + 2;
        await("publish " + count + " is confirmed", () -> confirms.confirmed.count() >= count);
        awaitArrivals(count);
    }

    @Override
    void afterLoss(LossObserver observer) throws IOException, InterruptedException {
        switch (kind) {
            case EXCLUSIVE, AUTO_DELETE -> observer.expectDeleted(queue);
            case DURABLE, TRANSACTIONS -> observer.delete(queue);
            case DIRECT_REPLIES -> {}
        }
    }

    @Override
    public void close() {
        publisher.interrupt();
    }

    /** Sends itself a request, in which the broker fills in the address. */
    private String replyAddress() throws IOException {
        String requests = channel.queueDeclare().getQueue();
        channel.basicPublish(
                "", requests, NumberedPublisher.persistent().replyTo(REPLY_TO).build(), new byte[0]);
        return channel.basicGet(requests, true).getProps().getReplyTo();
    }

    private void checkAndAck(String consumerTag, Delivery delivery) throws IOException {
        arrivals.handle(consumerTag, delivery);
        channel.basicAck(delivery.getEnvelope().getDeliveryTag(), false);
    }

    private void publish(long intervalNanos) {
        try {
            for (long dueNanos = System.nanoTime(); channel.isOpen(); dueNanos += intervalNanos) {
                TimeUnit.NANOSECONDS.sleep(dueNanos - System.nanoTime());
                if (published - confirms.confirmed.count() < WINDOW) {
                    publishNext();
                }
            }
        } catch (IOException | ShutdownSignalException | InterruptedException ended) {
            // Whoever waits for the next message reports it.
        }
    }

    private void publishNext() throws IOException {
        long number = published;
        boolean isLarge = number % LARGE_EVERY == LARGE_EVERY - 1;
        new NumberedMessage(number, isLarge ? NumberedMessage.LARGE_BYTES : NumberedMessage.SMALL_BYTES)
                .publish(channel, queue);
        published = number + 1;
        if (kind == Kind.TRANSACTIONS && published % TRANSACTION_SIZE == 0) {
            channel.txCommit();
            confirms.confirmed.advanceTo(published);
        }
    }
}
