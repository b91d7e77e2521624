package dev.waypost.engine.delivery;

import dev.waypost.engine.api.argument.ConsumerTimeout;
import dev.waypost.engine.api.fact.MoveCause;
import dev.waypost.engine.api.message.LogText;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.retry.RetryScheduler;
import dev.waypost.engine.runtime.DeadlineQueue;
import dev.waypost.engine.runtime.EngineClock;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Delivery;
import dev.waypost.engine.session.QueueConsumers;
import dev.waypost.engine.session.Subscription;
import dev.waypost.engine.session.Transaction;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Enforces the consumer timeout: takes deliveries back from a client that has left one unacked for too long, and closes
 * its channel or cancels its consumer. A channel has only one deadline, its earliest, so a delivery that is acked in
 * time costs nothing.
 */
public final class ConsumerTimeoutMonitor {
    private static final long RECHECK_TRANSACTION_MILLIS = 1000;
    private static final Logger LOG = LoggerFactory.getLogger(ConsumerTimeoutMonitor.class);

    private final ConsumeHandler consumeHandler;
    private final AckHandler ackHandler;
    private final RetryScheduler retries;
    private final EngineClock clock;
    private final long brokerTimeoutMillis;
    private final BiConsumer<Channel, Refusal> closeChannel;
    private final DeadlineQueue<Channel> nextCheck;
    private Consumer<Subscription> listener = consumer -> {};

    ConsumerTimeoutMonitor(
            EngineContext context,
            ConsumeHandler consumeHandler,
            AckHandler ackHandler,
            RetryScheduler retries,
            BiConsumer<Channel, Refusal> closeChannel) {
        this.consumeHandler = consumeHandler;
        this.ackHandler = ackHandler;
        this.retries = retries;
        this.clock = context.clock;
        this.brokerTimeoutMillis = context.limits.consumerTimeoutMillis();
        this.closeChannel = closeChannel;
        this.nextCheck = clock.steadyDeadlines(this::check);
        context.queues.onReconfiguration(queue -> recheck(context.consumers.find(queue)));
    }

    public void stopWatching(Channel channel) {
        nextCheck.clear(channel);
    }

    void watch(Channel channel, Delivery delivery) {
        nextCheck.bringForward(channel, timesOutAtMillis(delivery));
    }

    /**
     * Call when the queue's timeout may have changed. The new timeout also applies to deliveries that are already
     * unacked.
     */
    private void recheck(@Nullable QueueConsumers consumers) {
        if (consumers != null) {
            consumers.subscriptions().forEach(member -> nextCheck.makeDue(member.channel()));
        }
    }

    private void check(Channel channel) {
        List<Delivery> overdue = revoke(channel, delivery -> timesOutAtMillis(delivery) <= clock.steadyMillis());
        ackHandler.finish(channel, overdue, (queue, queued) -> retries.fail(queue, queued, MoveCause.TIMED_OUT));
        for (Delivery delivery : overdue) {
            if (closesChannel(channel, delivery)) {
                log(channel, delivery, "the channel is closed");
                closeChannel.accept(channel, refusal(channel, delivery));
                return;
            }
        }

        // The first overdue delivery of each consumer. The key null stands for the channel's gets.
        Map<@Nullable Subscription, Delivery> slow = new LinkedHashMap<>();
        overdue.forEach(delivery -> slow.putIfAbsent(delivery.subscription(), delivery));
        List<Delivery> rest =
                revoke(channel, held -> held.subscription() != null && slow.containsKey(held.subscription()));
        ackHandler.finish(channel, rest, retries::release);
        slow.forEach((consumer, delivery) -> {
            if (consumer == null || consumer.isCancelled()) {
                log(channel, delivery, "the message is taken back");
            } else {
                log(channel, delivery, "the consumer is cancelled");
                consumeHandler.cancelWithNotice(consumer);
            }
            Optional.ofNullable(consumer).ifPresent(listener);
        });
        channel.unacked().all().forEach(delivery -> watch(channel, delivery));
        Transaction transaction = channel.transaction();
        if (transaction != null && !transaction.pendingAcks().isEmpty()) {
            // A rollback would make the deliveries that the transaction has acked unacked again.
            nextCheck.bringForward(channel, clock.steadyMillis() + RECHECK_TRANSACTION_MILLIS);
        }
    }

    /** The listener is given each consumer that has let a delivery time out, unless that has closed its channel. */
    public void whenTimedOut(Consumer<Subscription> listener) {
        this.listener = listener;
    }

    /** For a consumer that has let a delivery time out on the other shard of its queue's move. */
    public void cancel(Subscription consumer) {
        Channel channel = consumer.channel();
        check(channel);
        ackHandler.finish(channel, revoke(channel, held -> held.subscription() == consumer), retries::release);
        if (!consumer.isCancelled() && channel.login().wantsCancelNotice()) {
            consumeHandler.cancelWithNotice(consumer);
        }
    }

    private long timesOutAtMillis(Delivery delivery) {
        return delivery.sinceMillis() + delivery.timeoutMillis(brokerTimeoutMillis);
    }

    private static List<Delivery> revoke(Channel channel, Predicate<Delivery> which) {
        List<Delivery> revoked = channel.unacked().all().stream().filter(which).toList();
        revoked.forEach(channel::revoke);
        return revoked;
    }

    /** A client that cannot be told of a cancel would wait for ever, so it loses its channel whatever it asked for. */
    private static boolean closesChannel(Channel channel, Delivery overdue) {
        Subscription consumer = overdue.subscription();
        return overdue.timeoutAction() == ConsumerTimeout.Action.CLOSE
                || (consumer != null
                        && !consumer.isCancelled()
                        && !channel.login().wantsCancelNotice());
    }

    private Refusal refusal(Channel channel, Delivery overdue) {
        return Refusal.preconditionFailed(
                ("delivery acknowledgement on channel %d timed out. Timeout value used: %d ms. "
                                + "This timeout value can be configured, see consumers doc guide to learn more (x-consumer-timeout)")
                        .formatted(channel.number(), overdue.timeoutMillis(brokerTimeoutMillis)));
    }

    private void log(Channel channel, Delivery overdue, String outcome) {
        Subscription consumer = overdue.subscription();
        LOG.warn(
                "consumer timeout: {} of user {} on channel {} of connection {} did not settle delivery {} "
                        + "from queue {} in vhost {} within {} ms; {}",
                consumer == null ? "a basic.get" : "consumer " + LogText.quote(consumer.tag()),
                LogText.quote(channel.login().user()),
                channel.number(),
                LogText.quote(channel.login().origin().label()),
                overdue.tag(),
                LogText.quote(overdue.queue().name()),
                LogText.quote(overdue.queue().host()),
                overdue.timeoutMillis(brokerTimeoutMillis),
                outcome);
    }
}
