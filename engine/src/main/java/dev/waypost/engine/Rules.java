package dev.waypost.engine;

import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.deadletter.DeadLetters;
import dev.waypost.engine.declare.Bindings;
import dev.waypost.engine.declare.Exchanges;
import dev.waypost.engine.declare.QueueAccess;
import dev.waypost.engine.declare.QueueLife;
import dev.waypost.engine.declare.QueueRequests;
import dev.waypost.engine.dispatch.Dispatcher;
import dev.waypost.engine.dispatch.Gets;
import dev.waypost.engine.dispatch.Prefetches;
import dev.waypost.engine.dispatch.Settlements;
import dev.waypost.engine.dispatch.Subscriptions;
import dev.waypost.engine.dispatch.Turns;
import dev.waypost.engine.limit.Expiry;
import dev.waypost.engine.limit.LengthLimit;
import dev.waypost.engine.publish.Publisher;
import dev.waypost.engine.queue.Agenda;
import dev.waypost.engine.queue.Queues;
import dev.waypost.engine.refusal.ReplyCode;
import dev.waypost.engine.reply.DirectReplies;
import dev.waypost.engine.route.Router;
import dev.waypost.engine.session.Audiences;
import dev.waypost.engine.session.Names;
import dev.waypost.engine.shelf.Shelf;
import dev.waypost.engine.staging.Staging;
import dev.waypost.engine.topology.Topology;
import dev.waypost.engine.transaction.Transactions;
import dev.waypost.store.Store;
import java.util.random.RandomGenerator;

/** Puts the deciding parts of the engine together, and says which of them takes which request. */
final class Rules {
    final Turns turns;
    final Handlers handlers;
    final Restart restart;

    Rules(State state, Store store, Agenda agenda, Schedule schedule, EngineLimits limits, RandomGenerator random) {
        Topology topology = state.topology();
        Queues queues = state.queues();
        Staging staging = state.staging();

        Names names = new Names(random);
        Audiences audiences = new Audiences(queues, agenda);
        DirectReplies replies = new DirectReplies(names);
        Shelf shelf = new Shelf(store, queues, agenda);
        Router router = new Router(queues);

        Exchanges exchanges = new Exchanges(topology);
        QueueAccess access = new QueueAccess(queues);
        QueueLife life = new QueueLife(topology, queues, exchanges, audiences, schedule);
        Bindings bindings = new Bindings(topology, exchanges, access);
        QueueRequests queueRequests =
                new QueueRequests(queues, access, life, audiences, replies, names, limits.maxQueues());

        Expiry expiry = new Expiry(queues, agenda, schedule);
        DeadLetters deadLetters = new DeadLetters(topology, queues, router, shelf, schedule);
        Dispatcher dispatcher = new Dispatcher(queues, audiences, shelf, expiry, limits.maxUnacked());
        turns = new Turns(agenda, dispatcher, deadLetters, expiry, new LengthLimit(queues), store.journal());
        Prefetches prefetches = new Prefetches(schedule);
        Subscriptions subscriptions = new Subscriptions(audiences, access, life, prefetches, replies, names);
        Settlements settlements = new Settlements(queues, agenda, prefetches);
        Gets gets = new Gets(access, life, turns, dispatcher, agenda);

        Publisher publisher = new Publisher(queues, router, shelf, staging, replies, deadLetters, schedule);
        Transactions transactions = new Transactions(
                publisher, settlements, queues, shelf, staging, schedule, limits.maxTransactionBytes());
        Sessions sessions = new Sessions(state, subscriptions, settlements, transactions, life);
        restart = new Restart(state, life, agenda);

        handlers = new Handlers(sessions)
                .onConnection(Request.FindUser.class, (connection, request) -> sessions.findUser(request))
                .onConnection(Request.Connect.class, sessions::connect)
                .onConnection(Request.Disconnect.class, (connection, request) -> sessions.disconnect(connection))
                .onConnection(Request.Drained.class, (connection, request) -> prefetches.drained(connection))
                .onConnection(Request.SplitBodySent.class, (connection, request) -> sessions.splitBodySent(connection))
                .onChannel(Request.Refuse.class, (channel, request) -> {
                    throw request.refusal();
                })
                .onChannel(Request.OpenChannel.class, (channel, request) -> {
                    throw ReplyCode.CHANNEL_ERROR.because("second 'channel.open' seen");
                })
                .onChannel(Request.Ping.class, (channel, request) -> Event.DONE)
                .onChannel(Request.DeclareExchange.class, exchanges::declare)
                .onChannel(Request.InspectExchange.class, exchanges::inspect)
                .onChannel(Request.DeleteExchange.class, exchanges::delete)
                .onChannel(Request.DeclareQueue.class, queueRequests::declare)
                .onChannel(Request.InspectQueue.class, queueRequests::inspect)
                .onChannel(Request.DeleteQueue.class, queueRequests::delete)
                .onChannel(Request.PurgeQueue.class, queueRequests::purge)
                .onChannel(Request.Bind.class, bindings::bind)
                .onChannel(Request.Unbind.class, bindings::unbind)
                .onChannel(Request.BodyPart.class, publisher::stagePart)
                .onChannel(Request.Publish.class, transactions::publish)
                .onChannel(Request.SelectConfirms.class, (channel, request) -> publisher.selectConfirms(channel))
                .onChannel(Request.SetPrefetch.class, prefetches::set)
                .onChannel(Request.Consume.class, subscriptions::consume)
                .onChannel(Request.Cancel.class, subscriptions::cancel)
                .onChannel(Request.Get.class, gets::get)
                .onChannel(Request.Settle.class, transactions::settle)
                .onChannel(Request.Recover.class, (channel, request) -> settlements.release(channel))
                .onChannel(Request.SelectTransactions.class, (channel, request) -> transactions.select(channel))
                .onChannel(Request.Commit.class, (channel, request) -> transactions.commit(channel))
                .onChannel(Request.Rollback.class, (channel, request) -> transactions.rollBack(channel));
    }
}
