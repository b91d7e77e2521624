package dev.waypost.engine.delivery;

import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.limit.MessageExpiry;
import dev.waypost.engine.feature.order.KeyOrdering;
import dev.waypost.engine.feature.rate.QueueRateLimits;
import dev.waypost.engine.feature.retry.PoisonMessageIsolation;
import dev.waypost.engine.feature.retry.RetryScheduler;
import dev.waypost.engine.session.Channel;
import java.util.function.BiConsumer;

/** Puts together the classes that deliver messages and take their acks. */
public final class DeliveryWiring {
    public final PrefetchHandler prefetchHandler;
    public final ConsumeHandler consumeHandler;
    public final AckHandler ackHandler;
    public final DeliveryReceipts receipts;
    public final ConsumerTimeoutMonitor timeouts;
    public final DeliverySender sender;
    public final MessageDispatcher dispatcher;

    public DeliveryWiring(
            EngineContext context,
            MessageExpiry expiry,
            KeyOrdering keys,
            RetryScheduler retries,
            BiConsumer<Channel, Refusal> closeChannel) {
        prefetchHandler = new PrefetchHandler(context.clock);
        consumeHandler = new ConsumeHandler(context, prefetchHandler);
        receipts = new DeliveryReceipts(context.names);
        var isolation = new PoisonMessageIsolation(context, prefetchHandler::drained);
        ackHandler = new AckHandler(context, prefetchHandler, retries, isolation);
        timeouts = new ConsumerTimeoutMonitor(context, consumeHandler, ackHandler, retries, closeChannel);
        var rateLimits = new QueueRateLimits(context);
        sender = new DeliverySender(context, keys, rateLimits, isolation, timeouts, receipts);
        dispatcher = new MessageDispatcher(context, expiry, keys, rateLimits, isolation, sender);
    }
}
