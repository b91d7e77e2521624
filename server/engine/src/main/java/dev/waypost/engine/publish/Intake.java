package dev.waypost.engine.publish;

import dev.waypost.engine.access.Right;
import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.dedup.Deduplication;
import dev.waypost.engine.delay.Delay;
import dev.waypost.engine.field.Arguments;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.id.Fingerprint;
import dev.waypost.engine.limit.LengthLimit;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Wrapper;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.refusal.ReplyCode;
import dev.waypost.engine.refusal.Resource;
import dev.waypost.engine.reply.DirectReplies;
import dev.waypost.engine.route.Enqueuer;
import dev.waypost.engine.route.Route;
import dev.waypost.engine.route.Router;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.shelf.Shelf;
import dev.waypost.engine.staging.Staging;
import dev.waypost.engine.topology.Exchange;
import dev.waypost.engine.topology.VirtualHost;
import dev.waypost.engine.twophase.Prepare;
import dev.waypost.store.segment.Extent;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The first half of a publish: checks permissions, headers and limits, and routes the message. It enqueues nothing. */
public final class Intake {
    private final Router router;
    private final Shelf shelf;
    private final Staging staging;
    private final Deduplication deduplication;
    private final LengthLimit lengthLimit;
    private final Schedule schedule;
    private final long maxDelayMillis;
    private final Admission admission;

    public Intake(
            Router router,
            Shelf shelf,
            Staging staging,
            DirectReplies replies,
            Deduplication deduplication,
            LengthLimit lengthLimit,
            Schedule schedule,
            long maxDelayMillis) {
        this.router = router;
        this.shelf = shelf;
        this.staging = staging;
        this.deduplication = deduplication;
        this.lengthLimit = lengthLimit;
        this.schedule = schedule;
        this.maxDelayMillis = maxDelayMillis;
        this.admission = new Admission(replies);
    }

    public Event stagePart(Channel channel, Request.BodyPart part) {
        staging.add(channel.uploadStage(), shelf.putPart(part.content()));
        return Event.DONE;
    }

    /** Returns null, with nothing changed, if the publish has to be retried in a later round. */
    public @Nullable Routed route(Channel channel, Request.Publish publish) {
        VirtualHost host = channel.host();
        String name = publish.message().exchange();
        // A control message's permissions depend on its command, and are checked with it.
        if (!name.equals(Exchange.CONTROL)) {
            channel.permission().requireOnExchange(Right.WRITE, name);
        }
        Exchange exchange = host.exchange(name);
        if (exchange.declaration().internal()) {
            throw ReplyCode.ACCESS_REFUSED.because(
                    "cannot publish to internal " + Resource.exchange(exchange.name(), host.name()));
        }
        if (Wrapper.isWrapper(name, publish.message())) {
            List<Queue> targets =
                    router.route(host, exchange, publish.message()).queues();
            Message moved = MovedMessages.unwrap(channel, publish.message(), targets);
            return withRoomIn(targets, channel, publish, exchange, moved, Delay.NONE, null);
        }
        Message message = admission.admit(channel, publish.message());
        Delay delay = Delay.NONE;
        Prepare prepare = null;
        if (!message.headers().isEmpty() && !name.equals(Exchange.CONTROL)) {
            Arguments headers = Arguments.ofHeaders(message.headers());
            delay = Delay.of(headers, exchange.delays(), schedule.nowMillis(), maxDelayMillis);
            prepare = Prepare.of(headers);
            FieldTable kept = Delay.spent(message.headers(), exchange.delays());
            message = message.withHeaders(prepare == null ? kept : Prepare.spent(kept));
        }
        Route route = router.routePublished(host, exchange, message);
        List<Queue> targets = route.allQueues();
        Admission.checkHeaders(message, targets);
        // A delayed or prepared message makes its delayed hops later, when it is routed again.
        if (route.detours().isEmpty()
                || prepare != null
                || delay.holdsAt(schedule.nowMillis())
                || (publish.mandatory() && targets.isEmpty())) {
            return withRoomIn(targets, channel, publish, exchange, message, delay, prepare);
        }
        Delay wait = Delay.of(Arguments.ofHeaders(message.headers()), true, schedule.nowMillis(), maxDelayMillis);
        Routed direct = withRoomIn(route.queues(), channel, publish, exchange, message, delay, null);
        return direct == null ? null : direct.withDetours(route.detours(), wait);
    }

    private @Nullable Routed withRoomIn(
            List<Queue> targets,
            Channel channel,
            Request.Publish publish,
            Exchange exchange,
            Message admitted,
            Delay delay,
            @Nullable Prepare prepare) {
        long ttlMillis = Admission.ttlMillis(admitted);
        List<Extent> parts = staging.heldIn(channel.uploadStage());
        Message message = parts.isEmpty() ? admitted : admitted.splitInto(parts);
        for (int i = 0; i < targets.size(); i++) {
            if (lengthLimit.postpones(targets.get(i), 1, message.bodyBytes())) {
                return null;
            }
        }
        if (!parts.isEmpty()) {
            staging.release(channel.uploadStage());
        }
        Fingerprint id = Deduplication.idOf(message, targets);
        deduplication.checkRoom(id, targets);
        Enqueuer.checkRoomForLevels(targets, message.properties().priority());
        List<String> replyAddresses = DirectReplies.addressesOf(exchange, message);
        if (prepare != null && !replyAddresses.isEmpty()) {
            throw Refusal.preconditionFailed("a direct reply cannot have the header '%s'".formatted(Prepare.ID));
        }
        boolean returned = publish.mandatory() && targets.isEmpty() && replyAddresses.isEmpty();
        return new Routed(
                exchange, message, ttlMillis, delay, prepare, id, targets, replyAddresses, returned, "", List.of());
    }
}
