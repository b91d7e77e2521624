package dev.waypost.engine.publish;

import dev.waypost.engine.api.access.AccessRight;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.message.ArgumentReader;
import dev.waypost.engine.api.message.Delay;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.IdHash;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MigrationWrapper;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.engine.api.refusal.ResourceName;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.dedup.Deduplicator;
import dev.waypost.engine.feature.limit.QueueLengthLimit;
import dev.waypost.engine.feature.twophase.PrepareHeaders;
import dev.waypost.engine.metadata.Exchange;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.routing.Enqueuer;
import dev.waypost.engine.routing.Route;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.DirectReplies;
import dev.waypost.store.segment.Extent;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The first half of a publish: checks permissions, headers and limits, and routes the message. It enqueues nothing. */
public record PublishRouter(EngineContext context, Deduplicator deduplicator, QueueLengthLimit lengthLimit) {
    public Event stagePart(Channel channel, Request.BodyPart part) {
        context.staging.add(channel.uploadStage(), context.messageStore.appendPart(part.content()));
        return Event.DONE;
    }

    /** Returns null, with nothing changed, if the publish has to be retried in a later round. */
    @Nullable
    RoutedPublish route(Channel channel, Request.Publish publish) {
        VirtualHost host = channel.host();
        String name = publish.message().exchange();
        // A control message's permissions depend on its command, and are checked with it.
        if (!name.equals(ExchangeDeclaration.CONTROL)) {
            channel.permission().requireOnExchange(AccessRight.WRITE, name);
        }
        Exchange exchange = host.exchange(name);
        if (exchange.declaration().internal()) {
            throw ReplyCode.ACCESS_REFUSED.because(
                    "cannot publish to internal " + ResourceName.exchange(exchange.name(), host.name()));
        }
        if (MigrationWrapper.isWrapper(name, publish.message())) {
            List<Queue> targets =
                    context.router.route(host, exchange, publish.message()).queues();
            Message migrated = MigrationUnwrapper.unwrap(channel, publish.message(), targets);
            return checkLimits(targets, publish, exchange, migrated, Delay.NONE, null);
        }
        Message message = PublishValidator.validate(channel, publish.message(), context.replies);
        Delay delay = Delay.NONE;
        PrepareHeaders prepare = null;
        if (!message.headers().isEmpty() && !name.equals(ExchangeDeclaration.CONTROL)) {
            ArgumentReader headers = ArgumentReader.ofHeaders(message.headers());
            delay = delayIn(headers, exchange.isDelayed());
            prepare = PrepareHeaders.of(headers);
            FieldTable kept = Delay.withoutDelay(message.headers(), exchange.isDelayed());
            message = message.withHeaders(prepare == null ? kept : PrepareHeaders.removeFrom(kept));
        }
        Route chosen = publish.targets() == null ? null : routeTo(publish.targets());
        Route route = chosen != null ? chosen : context.router.routePublished(host, exchange, message);
        List<Queue> targets = route.allQueues();
        PublishValidator.checkHeaders(message, targets);
        // A delayed or prepared message makes its delayed hops later, when it is routed again.
        if (route.delayedHops().isEmpty()
                || prepare != null
                || delay.isPendingAt(context.clock.nowMillis())
                || (publish.mandatory() && targets.isEmpty())) {
            return checkLimits(targets, publish, exchange, message, delay, prepare);
        }
        Delay wait = delayIn(ArgumentReader.ofHeaders(message.headers()), true);
        RoutedPublish direct = checkLimits(route.queues(), publish, exchange, message, delay, null);
        return direct == null ? null : direct.withDelayedHops(route.delayedHops(), wait);
    }

    /**
     * Null if all of the message's queues have been deleted since a router chose them: an alternate exchange may take
     * it.
     */
    private @Nullable Route routeTo(Request.Publish.Targets targets) {
        List<Long> queueIds = targets.queueIds();
        List<Queue> queues = new ArrayList<>(queueIds.size());
        for (long id : queueIds) {
            Queue queue = context.queues.find(id);
            if (queue != null) {
                queues.add(queue);
            }
        }
        return queues.isEmpty() && !queueIds.isEmpty() && targets.isOnly() ? null : new Route(queues, List.of());
    }

    private Delay delayIn(ArgumentReader headers, boolean atDelayedExchange) {
        return Delay.of(headers, atDelayedExchange, context.clock.nowMillis(), context.limits.maxDelayMillis());
    }

    private @Nullable RoutedPublish checkLimits(
            List<Queue> targets,
            Request.Publish publish,
            Exchange exchange,
            Message validated,
            Delay delay,
            @Nullable PrepareHeaders prepare) {
        long ttlMillis = PublishValidator.ttlMillis(validated);
        List<Extent> parts = publish.message().annotations().parts();
        Message message = parts.isEmpty() ? validated : validated.splitInto(parts);
        for (int i = 0; i < targets.size(); i++) {
            if (lengthLimit.mustWaitForExpiry(targets.get(i), 1, message.bodyBytes())) {
                return null;
            }
        }
        IdHash id = Deduplicator.idOf(message, targets);
        deduplicator.checkRoom(id, targets);
        Enqueuer.checkRoomForLevels(targets, message.properties().priority());
        List<String> replyAddresses = DirectReplies.addressesOf(exchange, message);
        if (prepare != null && !replyAddresses.isEmpty()) {
            throw Refusal.preconditionFailed("a direct reply cannot have the header '%s'".formatted(PrepareHeaders.ID));
        }
        boolean returned = publish.mandatory() && targets.isEmpty() && replyAddresses.isEmpty();
        return new RoutedPublish(
                exchange, message, ttlMillis, delay, prepare, id, targets, replyAddresses, returned, "", List.of());
    }
}
