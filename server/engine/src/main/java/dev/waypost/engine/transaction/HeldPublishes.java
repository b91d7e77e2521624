package dev.waypost.engine.transaction;

import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.dedup.Deduplication;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.publish.Publisher;
import dev.waypost.engine.publish.Records;
import dev.waypost.engine.publish.Routed;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.route.Arrival;
import dev.waypost.engine.route.Enqueuer;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Transaction;
import dev.waypost.engine.shelf.Held;
import dev.waypost.engine.shelf.Shelf;
import dev.waypost.engine.staging.Staging;
import dev.waypost.engine.topology.Exchange;
import dev.waypost.store.segment.Extent;
import java.util.List;

/** Stores a message that is published in a transaction, and adds the steps that will enqueue it at the commit. */
public final class HeldPublishes {
    private final Publisher publisher;
    private final Enqueuer enqueuer;
    private final Deduplication deduplication;
    private final Shelf shelf;
    private final Staging staging;
    private final Schedule schedule;
    private final Records records;

    public HeldPublishes(
            Publisher publisher,
            Enqueuer enqueuer,
            Deduplication deduplication,
            Shelf shelf,
            Staging staging,
            Schedule schedule,
            Records records) {
        this.publisher = publisher;
        this.enqueuer = enqueuer;
        this.deduplication = deduplication;
        this.shelf = shelf;
        this.staging = staging;
        this.schedule = schedule;
        this.records = records;
    }

    /** Other clients may have published since, so the room for de-duplication ids is checked again at the commit. */
    void checkRoom(Transaction transaction) {
        deduplication.checkRoom(transaction.queuesTakingIds());
    }

    void hold(Channel channel, Transaction transaction, Routed routed) {
        Message message = routed.message();
        boolean isHeld = routed.isHeldAt(schedule.nowMillis());
        transaction.countPublish(
                message, routed.queues().size() + routed.replyAddresses().size(), isHeld || routed.hasNotices());
        Exchange exchange = routed.exchange();
        message.notes().parts().forEach(part -> staging.add(transaction.stage(), part));
        if (isHeld) {
            Held held = publisher.hold(channel, routed);
            staging.add(transaction.stage(), held.entry().extent());
            transaction.steps().add(() -> {
                records.published(channel, exchange, held.entry());
                held.start().run();
            });
            return;
        }
        routed.detours().forEach(detour -> hold(channel, transaction, detour));
        List<Queue> queues = routed.queues();
        if (routed.isStored()) {
            boolean returned = routed.returned();
            Arrival arrival = routed.arrival(shelf.put(message));
            staging.add(transaction.stage(), arrival.entry().extent());
            for (Queue queue : queues) {
                if (!deduplication.isRepeat(queue, routed.id())) {
                    transaction.addLoad(
                            queue, Deduplication.checksIds(queue) ? routed.id() : null, message.bodyBytes());
                }
            }
            transaction.steps().add(() -> {
                records.published(channel, exchange, arrival.entry());
                if (queues.isEmpty()) {
                    records.unrouted(exchange, arrival.entry(), returned);
                }
                queues.forEach(queue -> enqueuer.enter(queue, arrival));
            });
        }
        if (routed.hasNotices()) {
            Routed light = routed.carrying(withBodyInJournal(message, transaction));
            transaction.steps().add(() -> publisher.sendNotices(channel, light));
        }
    }

    private Message withBodyInJournal(Message message, Transaction transaction) {
        if (!message.inlineBody().hasRemaining()) {
            return message;
        }
        Extent body = shelf.putPart(message.inlineBody());
        staging.add(transaction.stage(), body);
        return message.splitInto(List.of(body));
    }
}
