package dev.waypost.engine;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.refusal.ReplyCode;

/** Which handler takes which request. Start here to follow a request through the engine. */
final class RequestTable {
    private RequestTable() {}

    static RequestHandlers of(EngineWiring wiring, RequestHandlers empty) {
        return empty.onConnection(Request.FindUser.class, (connection, request) -> wiring.sessions.findUser(request))
                .onConnection(Request.Connect.class, wiring.sessions::connect)
                .onConnection(
                        Request.Disconnect.class,
                        (connection, request) -> wiring.sessions.disconnect(connection, request.lost()))
                .onConnection(
                        Request.Drained.class,
                        (connection, request) -> wiring.delivery.prefetchHandler.drained(connection))
                .onConnection(
                        Request.SplitBodySent.class, (connection, request) -> wiring.sessions.splitBodySent(connection))
                .onChannel(Request.Refuse.class, (channel, request) -> {
                    throw request.refusal();
                })
                .onChannel(Request.OpenChannel.class, (channel, request) -> {
                    throw ReplyCode.CHANNEL_ERROR.because("second 'channel.open' seen");
                })
                .onChannel(Request.Ping.class, (channel, request) -> Event.DONE)
                .onChannel(Request.DeclareExchange.class, wiring.exchanges::declare)
                .onChannel(Request.InspectExchange.class, wiring.exchanges::inspect)
                .onChannel(Request.DeleteExchange.class, wiring.exchanges::delete)
                .onChannel(Request.DeclareQueue.class, wiring.queueRequests::declare)
                .onChannel(Request.InspectQueue.class, wiring.queueRequests::inspect)
                .onChannel(Request.DeleteQueue.class, wiring.queueRequests::delete)
                .onChannel(Request.PurgeQueue.class, wiring.queueRequests::purge)
                .onChannel(Request.Bind.class, wiring.bindings::bind)
                .onChannel(Request.Unbind.class, wiring.bindings::unbind)
                .onChannel(Request.BodyPart.class, wiring.publishRouter::stagePart)
                .onChannel(Request.Publish.class, wiring.transactions::publish)
                .onChannel(
                        Request.SelectConfirms.class,
                        (channel, request) -> wiring.publishHandler.selectConfirms(channel))
                .onChannel(Request.SetPrefetch.class, wiring.delivery.prefetchHandler::set)
                .onChannel(Request.Consume.class, wiring.delivery.consumeHandler::consume)
                .onChannel(Request.Cancel.class, wiring.delivery.consumeHandler::cancel)
                .onChannel(Request.Get.class, wiring.getHandler::get)
                .onChannel(Request.Settle.class, wiring.transactions::settle)
                .onChannel(Request.Recover.class, (channel, request) -> wiring.delivery.ackHandler.abandonAll(channel))
                .onChannel(Request.SelectTransactions.class, (channel, request) -> wiring.transactions.select(channel))
                .onChannel(Request.Commit.class, (channel, request) -> wiring.transactions.commit(channel))
                .onChannel(Request.Rollback.class, (channel, request) -> wiring.transactions.rollBack(channel));
    }
}
