package dev.waypost.engine.delivery;

import dev.waypost.engine.api.access.AccessRight;
import dev.waypost.engine.api.argument.ConsumerOptions;
import dev.waypost.engine.api.argument.ConsumerTimeout;
import dev.waypost.engine.api.argument.UnsupportedArguments;
import dev.waypost.engine.api.budget.FairShare;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.message.ArgumentReader;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.DirectReplies;
import dev.waypost.engine.session.QueueConsumers;
import dev.waypost.engine.session.Subscription;
import java.util.List;

/** Handles {@code basic.consume} and {@code basic.cancel}. */
public record ConsumeHandler(EngineContext context, PrefetchHandler prefetchHandler) {
    public Event consume(Channel channel, Request.Consume request) {
        String tag = request.tag().isEmpty() ? context.names.randomName("amq.ctag-") : request.tag();
        if (channel.subscriptions().containsKey(tag) || context.replies.isSubscribed(channel, tag)) {
            throw Subscription.tagInUse(tag);
        }
        if (request.queue().equals(DirectReplies.QUEUE)) {
            context.replies.subscribe(channel, tag, request.autoAck());
        } else {
            subscribe(channel, tag, request);
        }
        return new Event.ConsumerTag(tag);
    }

    /** The consumer's unacked deliveries stay with its channel, which can still ack them. */
    public Event cancel(Channel channel, Request.Cancel request) {
        Subscription subscription = channel.subscriptions().get(request.tag());
        if (subscription != null) {
            end(subscription);
        } else if (context.replies.isSubscribed(channel, request.tag())) {
            context.replies.unsubscribe(channel);
        }
        return new Event.ConsumerTag(request.tag());
    }

    public void cancelAll(Channel channel) {
        List<Subscription> ending = List.copyOf(channel.subscriptions().values());
        ending.forEach(context.consumers::remove);
        context.queueLifecycle.consumersLeft(channel.host(), ending);
        context.replies.unsubscribe(channel);
    }

    void cancelWithNotice(Subscription subscription) {
        subscription.channel().send(new Event.ConsumerCancelled(subscription.tag()));
        end(subscription);
    }

    private void subscribe(Channel channel, String tag, Request.Consume request) {
        Queue queue = context.queueAccess.require(channel, request.queue(), AccessRight.READ);
        ArgumentReader arguments = ArgumentReader.strict(request.arguments(), queue.resource());
        UnsupportedArguments.checkConsumer(arguments);
        ConsumerOptions options = new ConsumerOptions(
                request.autoAck(),
                request.exclusive(),
                arguments.number("x-priority", Long.MIN_VALUE, Long.MAX_VALUE, 0),
                ConsumerTimeout.of(arguments),
                arguments.flag("x-receipts"));
        QueueConsumers consumers = context.consumers.of(queue);
        boolean shared = consumers.size() > 0 || queue.settings().singleActiveConsumer();
        if (consumers.isHeldExclusively() || (request.exclusive() && shared)) {
            throw ReplyCode.ACCESS_REFUSED.because(queue.resource() + " in exclusive use");
        }
        requireRoom(channel, queue);
        prefetchHandler.consumerStarted(channel);
        context.consumers.add(
                new Subscription(channel, channel.connection().recorder().newId(), tag, consumers, options));
    }

    private void requireRoom(Channel channel, Queue queue) {
        int limit = context.limits.topology().maxConsumers();
        int count = context.consumers.consumerCount();
        String cannot = "cannot consume from " + queue.resource() + ": ";
        if (!FairShare.allowsOneMore(
                limit, count, context.consumers.consumerCount(queue.host()), context.topology.hostCount())) {
            throw Refusal.preconditionFailed(cannot + FairShare.reached("max-consumers", limit, count));
        }
        if (!FairShare.allows(limit, count, channel.connection().consumerCount(), 0)) {
            throw Refusal.preconditionFailed(cannot
                    + "max-consumers %d is reached, but for what is kept for other connections".formatted(limit));
        }
    }

    private void end(Subscription subscription) {
        context.consumers.remove(subscription);
        context.queueLifecycle.consumerLeft(subscription.consumers().queue());
    }
}
