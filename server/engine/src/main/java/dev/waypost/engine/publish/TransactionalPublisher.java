package dev.waypost.engine.publish;

import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.HeldMessage;
import dev.waypost.engine.feature.dedup.Deduplicator;
import dev.waypost.engine.metadata.Exchange;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.routing.IncomingMessage;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Transaction;
import dev.waypost.store.segment.Extent;
import java.util.List;

/** Stores a message that is published in a transaction, and adds the steps that will enqueue it at the commit. */
public record TransactionalPublisher(EngineContext context, PublishHandler publishHandler, Deduplicator deduplicator) {
    /** Other clients may have published since, so the room for de-duplication ids is checked again at the commit. */
    void checkRoom(Transaction transaction) {
        deduplicator.checkRoom(transaction.queuesTakingIds());
    }

    void stage(Channel channel, Transaction transaction, RoutedPublish routed) {
        Message message = routed.message();
        boolean isHeld = routed.isHeldAt(context.clock.nowMillis());
        transaction.countPublish(
                message,
                routed.queues().size() + routed.replyAddresses().size(),
                isHeld || routed.hasRepliesOrReturn());
        Exchange exchange = routed.exchange();
        message.annotations().parts().forEach(part -> context.staging.add(transaction.stage(), part));
        if (isHeld) {
            HeldMessage held = publishHandler.storeHeld(channel, routed);
            context.staging.add(transaction.stage(), held.entry().extent());
            transaction.commitSteps().add(held.start());
            return;
        }
        routed.delayedHops().forEach(hop -> stage(channel, transaction, hop));
        List<Queue> queues = routed.queues();
        if (routed.isStored()) {
            boolean returned = routed.returned();
            IncomingMessage incoming = routed.toIncoming(context.messageStore.append(message));
            context.staging.add(transaction.stage(), incoming.entry().extent());
            for (Queue queue : queues) {
                if (!deduplicator.isDuplicate(queue, routed.id())) {
                    transaction.addLoad(
                            queue, Deduplicator.isEnabledFor(queue) ? routed.id() : null, message.bodyBytes());
                }
            }
            transaction.commitSteps().add(() -> {
                PublishHistory.published(context.history, channel, exchange, incoming.entry());
                if (queues.isEmpty()) {
                    PublishHistory.unrouted(context.history, exchange, incoming.entry(), returned);
                }
                queues.forEach(queue -> context.enqueuer.enqueue(queue, incoming));
            });
        }
        if (routed.hasRepliesOrReturn()) {
            RoutedPublish withoutBody = routed.withMessage(withBodyInJournal(message, transaction));
            transaction.commitSteps().add(() -> publishHandler.sendRepliesAndReturn(channel, withoutBody));
        }
    }

    private Message withBodyInJournal(Message message, Transaction transaction) {
        if (!message.inlineBody().hasRemaining()) {
            return message;
        }
        Extent body = context.messageStore.appendPart(message.inlineBody());
        context.staging.add(transaction.stage(), body);
        return message.splitInto(List.of(body));
    }
}
