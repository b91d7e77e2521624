package dev.waypost.engine;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.ShardRequest;
import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.engine.delivery.PrefetchHandler;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.session.QueueAccess;
import dev.waypost.engine.shard.ConnectionDescriber;
import dev.waypost.engine.shard.ShardCoordinator;
import java.util.List;

/** Which handler takes which request. Start here to follow a request through the engine. */
final class RequestTable {
    private RequestTable() {}

    static RequestHandlers of(
            EngineContext context, EngineWiring wiring, ShardCoordinator shards, RequestHandlers empty) {
        QueueAccess access = context.queueAccess;
        addShardRequests(context, wiring, shards, empty);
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
                .onQueue(
                        Request.DeclareQueue.class,
                        request -> request.queue().name().isEmpty()
                                ? null
                                : request.queue().name(),
                        access,
                        wiring.queueRequests::declare)
                .onQueue(Request.InspectQueue.class, Request.InspectQueue::name, access, wiring.queueRequests::inspect)
                .onQueue(Request.DeleteQueue.class, Request.DeleteQueue::name, access, wiring.queueRequests::delete)
                .onQueue(Request.PurgeQueue.class, Request.PurgeQueue::name, access, wiring.queueRequests::purge)
                .onChannel(Request.Bind.class, wiring.bindings::bind)
                .onChannel(Request.Unbind.class, wiring.bindings::unbind)
                .onChannel(Request.BodyPart.class, wiring.publishRouter::stagePart)
                .onChannel(Request.Publish.class, wiring.transactions::publish)
                .onChannel(
                        Request.SelectConfirms.class,
                        (channel, request) -> wiring.publishHandler.selectConfirms(channel))
                .onChannel(Request.SetPrefetch.class, wiring.delivery.prefetchHandler::set)
                .onQueue(Request.Consume.class, Request.Consume::queue, access, wiring.delivery.consumeHandler::consume)
                .onChannel(Request.Cancel.class, wiring.delivery.consumeHandler::cancel)
                .onQueue(Request.Get.class, Request.Get::queue, access, wiring.getHandler::get)
                .onChannel(Request.Settle.class, wiring.transactions::settle)
                .onChannel(Request.Recover.class, (channel, request) -> wiring.delivery.ackHandler.recover(channel))
                .onChannel(Request.SelectTransactions.class, (channel, request) -> wiring.transactions.select(channel))
                .onChannel(Request.Commit.class, (channel, request) -> wiring.transactions.commit(channel))
                .onChannel(Request.Rollback.class, (channel, request) -> wiring.transactions.rollBack(channel));
    }

    private static void addShardRequests(
            EngineContext context, EngineWiring wiring, ShardCoordinator shards, RequestHandlers table) {
        PrefetchHandler prefetch = wiring.delivery.prefetchHandler;
        table.onConnection(Request.Ping.class, (connection, request) -> Event.DONE)
                .onConnection(ShardRequest.Join.class, wiring.sessions::join)
                .onConnection(
                        ShardRequest.Describe.class,
                        (connection, request) -> new ConnectionDescriber(context).describe(connection))
                .<ShardRequest>onConnection(
                        List.of(
                                ShardRequest.AwaitMetadata.class,
                                ShardRequest.AwaitRouters.class,
                                ShardRequest.AwaitForwarded.class,
                                ShardRequest.FollowMetadata.class,
                                ShardRequest.Forward.class,
                                ShardRequest.ForwardPart.class),
                        shards::handle)
                .onChannel(ShardRequest.UseQueue.class, (channel, request) -> {
                    channel.rememberDeclared(request.name());
                    return Event.DONE;
                })
                .onChannel(ShardRequest.ResumeConsumer.class, shards::resumeConsumer)
                .onChannel(ShardRequest.ConsumerStarted.class, (channel, request) -> prefetch.consumerStarted(channel))
                .onChannel(
                        ShardRequest.LendPrefetch.class,
                        (channel, request) -> prefetch.lend(channel, request.count(), wiring.queueScheduler::runWoken));
    }
}
