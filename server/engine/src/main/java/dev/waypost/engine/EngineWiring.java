package dev.waypost.engine;

import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.declare.BindingRequests;
import dev.waypost.engine.declare.ExchangeRequests;
import dev.waypost.engine.declare.QueueRequests;
import dev.waypost.engine.delivery.DeliveryWiring;
import dev.waypost.engine.delivery.GetHandler;
import dev.waypost.engine.delivery.QueueScheduler;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.twophase.PreparedMessage;
import dev.waypost.engine.publish.ControlExchange;
import dev.waypost.engine.publish.DueMessageRouter;
import dev.waypost.engine.publish.ImmediateControlCommands;
import dev.waypost.engine.publish.PublishAndAckRequests;
import dev.waypost.engine.publish.PublishHandler;
import dev.waypost.engine.publish.PublishRouter;
import dev.waypost.engine.publish.TransactionalPublisher;
import dev.waypost.engine.session.Channel;
import dev.waypost.store.index.IndexEntry;

/** Makes the features, and on top of them the handlers of clients' requests. */
final class EngineWiring {
    final Features features;
    final ExchangeRequests exchanges;
    final BindingRequests bindings;
    final QueueRequests queueRequests;
    final DeliveryWiring delivery;
    final QueueScheduler queueScheduler;
    final GetHandler getHandler;
    final PublishRouter publishRouter;
    final PublishHandler publishHandler;
    final PublishAndAckRequests transactions;
    final SessionLifecycle sessions;

    private final DueMessageRouter dueMessages;

    EngineWiring(EngineContext context, DurableState state) {
        features = new Features(context, state, this::routeDue, this::routeCommitted);

        exchanges = new ExchangeRequests(context, features.policies);
        bindings = new BindingRequests(context, exchanges);
        queueRequests = new QueueRequests(context, features.policies);

        delivery = new DeliveryWiring(context, features.expiry, features.keys, features.retries, this::closeChannel);
        queueScheduler = new QueueScheduler(
                context,
                delivery.dispatcher,
                features.deadLetters,
                features.keys,
                features.retries,
                features.expiry,
                features.lengthLimit);
        getHandler = new GetHandler(context, queueScheduler, delivery.dispatcher, features.damagedIndexes);

        dueMessages = new DueMessageRouter(context, features.delays, features.deduplicator);
        publishRouter = new PublishRouter(context, features.deduplicator, features.lengthLimit);
        publishHandler = new PublishHandler(
                context, features.deadLetters, features.deduplicator, features.delays, features.twoPhase);
        transactions = new PublishAndAckRequests(
                context,
                publishRouter,
                publishHandler,
                new TransactionalPublisher(context, publishHandler, features.deduplicator),
                new ControlExchange(
                        context,
                        delivery.receipts,
                        delivery.ackHandler,
                        features.retries,
                        features.keys,
                        features.delays,
                        features.twoPhase),
                new ImmediateControlCommands(context, delivery.receipts, delivery.ackHandler, features.redriver),
                delivery.ackHandler,
                features.lengthLimit);

        sessions = new SessionLifecycle(context, state, delivery, transactions);
        resumeQueuesAndBindings(context);
    }

    private static void resumeQueuesAndBindings(EngineContext context) {
        context.startup.forEach(context.queues::walk, queue -> {
            context.queueLifecycle.renewLease(queue);
            context.runnableQueues.wake(queue);
        });
        context.startup.forEach(
                context.topology::walkHosts,
                host -> context.startup.forEach(
                        () -> host.boundDestinations().iterator(),
                        destination -> context.bindingRemoval.removeIfDangling(host, destination)));
    }

    // The three ways in which an earlier part calls a later one.

    /** Runs the queues at once, so that a waiting consumer gets the message while it is still in memory. */
    private void routeDue(Message message, IndexEntry stored) {
        dueMessages.route(message, stored);
        queueScheduler.runWoken();
    }

    private void routeCommitted(PreparedMessage committed) {
        dueMessages.routeCommitted(committed);
    }

    private void closeChannel(Channel channel, Refusal refusal) {
        sessions.closeChannel(channel, refusal);
    }
}
