package dev.waypost.engine.dispatch;

import dev.waypost.engine.access.Right;
import dev.waypost.engine.budget.FairShare;
import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.declare.QueueAccess;
import dev.waypost.engine.declare.QueueLife;
import dev.waypost.engine.field.Arguments;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.refusal.ReplyCode;
import dev.waypost.engine.reply.DirectReplies;
import dev.waypost.engine.session.Audience;
import dev.waypost.engine.session.Audiences;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Names;
import dev.waypost.engine.session.Subscription;
import dev.waypost.engine.setting.ConsumerTimeout;
import dev.waypost.engine.setting.ForeignArguments;
import dev.waypost.engine.topology.Topology;
import java.util.List;

/** Handles {@code basic.consume} and {@code basic.cancel}. */
public final class Subscriptions {
    private final Audiences audiences;
    private final QueueAccess access;
    private final QueueLife life;
    private final Prefetches prefetches;
    private final DirectReplies replies;
    private final Names names;
    private final Topology topology;
    private final int maxConsumers;

    public Subscriptions(
            Audiences audiences,
            QueueAccess access,
            QueueLife life,
            Prefetches prefetches,
            DirectReplies replies,
            Names names,
            Topology topology,
            int maxConsumers) {
        this.audiences = audiences;
        this.access = access;
        this.life = life;
        this.prefetches = prefetches;
        this.replies = replies;
        this.names = names;
        this.topology = topology;
        this.maxConsumers = maxConsumers;
    }

    public Event consume(Channel channel, Request.Consume request) {
        String tag = request.tag().isEmpty() ? names.unguessable("amq.ctag-") : request.tag();
        if (channel.subscriptions().containsKey(tag) || replies.isSubscribed(channel, tag)) {
            throw ReplyCode.NOT_ALLOWED.because("attempt to reuse consumer tag '" + tag + "'");
        }
        if (request.queue().equals(DirectReplies.QUEUE)) {
            replies.subscribe(channel, tag, request.autoAck());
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
        } else if (replies.isSubscribed(channel, request.tag())) {
            replies.unsubscribe(channel);
        }
        return new Event.ConsumerTag(request.tag());
    }

    public void cancelAll(Channel channel) {
        List<Subscription> ending = List.copyOf(channel.subscriptions().values());
        ending.forEach(audiences::remove);
        life.consumersLeft(ending.stream()
                .map(subscription -> subscription.audience().queue())
                .toList());
        replies.unsubscribe(channel);
    }

    void cancelWithNotice(Subscription subscription) {
        subscription.channel().send(new Event.ConsumerCancelled(subscription.tag()));
        end(subscription);
    }

    private void subscribe(Channel channel, String tag, Request.Consume request) {
        Queue queue = access.require(channel, request.queue(), Right.READ);
        Arguments arguments = Arguments.checked(request.arguments(), queue.resource());
        ForeignArguments.checkConsumer(arguments);
        Subscription.Options options = new Subscription.Options(
                request.autoAck(),
                request.exclusive(),
                arguments.number("x-priority", Long.MIN_VALUE, Long.MAX_VALUE, 0),
                ConsumerTimeout.of(arguments),
                arguments.flag("x-receipts"));
        Audience audience = audiences.of(queue);
        boolean shared = audience.size() > 0 || queue.settings().singleActiveConsumer();
        if (audience.isHeldExclusively() || (request.exclusive() && shared)) {
            throw ReplyCode.ACCESS_REFUSED.because(queue.resource() + " in exclusive use");
        }
        requireRoom(channel, queue);
        prefetches.consumerStarted(channel);
        audiences.add(new Subscription(channel, tag, audience, options));
    }

    private void requireRoom(Channel channel, Queue queue) {
        int count = audiences.consumerCount();
        String cannot = "cannot consume from " + queue.resource() + ": ";
        if (!FairShare.allowsOneMore(
                maxConsumers, count, audiences.consumerCount(queue.host()), topology.hostCount())) {
            throw Refusal.preconditionFailed(cannot + FairShare.reached("max-consumers", maxConsumers, count));
        }
        if (!FairShare.allows(maxConsumers, count, channel.connection().consumerCount(), 0)) {
            throw Refusal.preconditionFailed(cannot
                    + "max-consumers %d is reached, but for what is kept for other connections"
                            .formatted(maxConsumers));
        }
    }

    private void end(Subscription subscription) {
        audiences.remove(subscription);
        life.consumerLeft(subscription.audience().queue());
    }
}
