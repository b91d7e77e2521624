package dev.waypost.engine;

import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.refusal.ReplyCode;

/** Which handler takes which request. Start here to follow a request through the engine. */
final class Routes {
    private Routes() {}

    static Handlers of(Rules rules, Handlers empty) {
        return empty.onConnection(Request.FindUser.class, (connection, request) -> rules.sessions.findUser(request))
                .onConnection(Request.Connect.class, rules.sessions::connect)
                .onConnection(
                        Request.Disconnect.class,
                        (connection, request) -> rules.sessions.disconnect(connection, request.lost()))
                .onConnection(Request.Drained.class, (connection, request) -> rules.prefetches.drained(connection))
                .onConnection(
                        Request.SplitBodySent.class, (connection, request) -> rules.sessions.splitBodySent(connection))
                .onChannel(Request.Refuse.class, (channel, request) -> {
                    throw request.refusal();
                })
                .onChannel(Request.OpenChannel.class, (channel, request) -> {
                    throw ReplyCode.CHANNEL_ERROR.because("second 'channel.open' seen");
                })
                .onChannel(Request.Ping.class, (channel, request) -> Event.DONE)
                .onChannel(Request.DeclareExchange.class, rules.exchanges::declare)
                .onChannel(Request.InspectExchange.class, rules.exchanges::inspect)
                .onChannel(Request.DeleteExchange.class, rules.exchanges::delete)
                .onChannel(Request.DeclareQueue.class, rules.queueRequests::declare)
                .onChannel(Request.InspectQueue.class, rules.queueRequests::inspect)
                .onChannel(Request.DeleteQueue.class, rules.queueRequests::delete)
                .onChannel(Request.PurgeQueue.class, rules.queueRequests::purge)
                .onChannel(Request.Bind.class, rules.bindings::bind)
                .onChannel(Request.Unbind.class, rules.bindings::unbind)
                .onChannel(Request.BodyPart.class, rules.intake::stagePart)
                .onChannel(Request.Publish.class, rules.transactions::publish)
                .onChannel(Request.SelectConfirms.class, (channel, request) -> rules.publisher.selectConfirms(channel))
                .onChannel(Request.SetPrefetch.class, rules.prefetches::set)
                .onChannel(Request.Consume.class, rules.subscriptions::consume)
                .onChannel(Request.Cancel.class, rules.subscriptions::cancel)
                .onChannel(Request.Get.class, rules.gets::get)
                .onChannel(Request.Settle.class, rules.transactions::settle)
                .onChannel(Request.Recover.class, (channel, request) -> rules.settlements.abandon(channel))
                .onChannel(Request.SelectTransactions.class, (channel, request) -> rules.transactions.select(channel))
                .onChannel(Request.Commit.class, (channel, request) -> rules.transactions.commit(channel))
                .onChannel(Request.Rollback.class, (channel, request) -> rules.transactions.rollBack(channel));
    }
}
