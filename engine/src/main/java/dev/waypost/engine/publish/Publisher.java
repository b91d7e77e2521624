package dev.waypost.engine.publish;

import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.deadletter.DeadLetters;
import dev.waypost.engine.limit.LengthLimit;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.queue.Cause;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueSettings;
import dev.waypost.engine.queue.Queues;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.refusal.ReplyCode;
import dev.waypost.engine.refusal.Resource;
import dev.waypost.engine.reply.DirectReplies;
import dev.waypost.engine.route.Arrival;
import dev.waypost.engine.route.Router;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.shelf.Shelf;
import dev.waypost.engine.staging.Staging;
import dev.waypost.engine.topology.Exchange;
import dev.waypost.engine.topology.VirtualHost;
import dev.waypost.store.segment.Extent;
import java.util.List;

/** Takes clients' messages in. */
public final class Publisher {
    private final Queues queues;
    private final Router router;
    private final Shelf shelf;
    private final Staging staging;
    private final DirectReplies replies;
    private final DeadLetters deadLetters;
    private final Schedule schedule;
    private final Admission admission;

    public Publisher(
            Queues queues,
            Router router,
            Shelf shelf,
            Staging staging,
            DirectReplies replies,
            DeadLetters deadLetters,
            Schedule schedule) {
        this.queues = queues;
        this.router = router;
        this.shelf = shelf;
        this.staging = staging;
        this.replies = replies;
        this.deadLetters = deadLetters;
        this.schedule = schedule;
        this.admission = new Admission(replies);
    }

    public Event selectConfirms(Channel channel) {
        if (channel.transaction() != null) {
            throw Refusal.preconditionFailed("cannot switch from tx to confirm mode");
        }
        channel.startConfirming();
        return Event.DONE;
    }

    public Event stagePart(Channel channel, Request.BodyPart part) {
        staging.add(channel.uploadStage(), shelf.putPart(part.content()));
        return Event.DONE;
    }

    public Routed route(Channel channel, Request.Publish publish) {
        VirtualHost host = channel.host();
        Exchange exchange = host.exchange(publish.message().exchange());
        if (exchange.declaration().internal()) {
            throw ReplyCode.ACCESS_REFUSED.because(
                    "cannot publish to internal " + Resource.exchange(exchange.name(), host.name()));
        }
        Message message = admission.admit(channel, publish.message());
        long ttlMillis = Admission.ttlMillis(message);
        List<Extent> parts = staging.release(channel.uploadStage());
        if (!parts.isEmpty()) {
            message = message.splitInto(parts);
        }
        List<Queue> targets = router.route(host, exchange, message);
        List<String> replyAddresses = exchange.isDefault() ? replyAddresses(message) : List.of();
        boolean returned = publish.mandatory() && targets.isEmpty() && replyAddresses.isEmpty();
        return new Routed(message, ttlMillis, targets, replyAddresses, returned);
    }

    /** Publishes outside a transaction. If one full queue turns the message away, the others still take it. */
    public void publish(Channel channel, Routed routed) {
        boolean accepted = true;
        Arrival arrival = null;
        for (Queue queue : routed.queues()) {
            if (!LengthLimit.rejects(queue, 1, routed.message().bodyBytes())) {
                arrival = arrival == null ? routed.store(shelf) : arrival;
                arrival.enter(queue, queues, schedule.nowMillis());
                continue;
            }
            accepted = false;
            if (queue.settings().overflow() == QueueSettings.Overflow.REJECT_PUBLISH_AND_DEAD_LETTER) {
                deadLetters.send(queue, routed.message(), Cause.OVERFLOWED);
            }
        }
        sendNotices(channel, routed);
        channel.confirm(accepted);
    }

    public void sendNotices(Channel channel, Routed routed) {
        for (String address : routed.replyAddresses()) {
            replies.deliver(channel.host(), address, routed.message());
        }
        if (routed.returned()) {
            channel.send(new Event.Returned(routed.message()));
        }
    }

    private static List<String> replyAddresses(Message message) {
        List<String> keys = message.routingKeys();
        return keys.size() == 1 && !DirectReplies.isAddress(keys.get(0))
                ? List.of()
                : keys.stream().filter(DirectReplies::isAddress).distinct().toList();
    }
}
