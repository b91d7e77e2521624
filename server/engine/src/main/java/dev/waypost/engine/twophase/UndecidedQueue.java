package dev.waypost.engine.twophase;

import dev.waypost.engine.chronicle.Chronicle;
import dev.waypost.engine.chronicle.Note;
import dev.waypost.engine.clock.Deadlines;
import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.field.FieldValue;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.shelf.Shelf;
import dev.waypost.store.index.Entry;
import dev.waypost.store.segment.Extent;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Copies the messages of transactions whose checks went unanswered to {@value #NAME}, with the transaction id as a
 * header. The transaction stays open, so nothing that happens to that queue can lose a message that is committed
 * later.
 */
public final class UndecidedQueue {
    public static final String NAME = "waypost.undecided";

    private static final String BODY_DAMAGED = "x-body-damaged";
    private static final int COPIES_PER_ROUND = 32;

    private final Preparations preparations;
    private final Courier courier;
    private final Shelf shelf;
    private final Chronicle chronicle;
    private final Set<Preparation> waiting = new LinkedHashSet<>();
    private final Deadlines<UndecidedQueue> nextRun;
    private final Shelf.Reader reader = this::wake;

    public UndecidedQueue(
            Preparations preparations, Courier courier, Shelf shelf, Chronicle chronicle, Schedule schedule) {
        this.preparations = preparations;
        this.courier = courier;
        this.shelf = shelf;
        this.chronicle = chronicle;
        this.nextRun = schedule.deadlines(UndecidedQueue::run);
    }

    void setAside(Preparation preparation) {
        waiting.add(preparation);
        wake();
    }

    void stopCopying(Preparation preparation) {
        waiting.remove(preparation);
    }

    void withdraw(Preparation preparation, Extent by) {
        stopCopying(preparation);
        preparation.copies().forEach(copy -> courier.recall(copy, by));
    }

    private void wake() {
        nextRun.makeDue(this);
    }

    private void run() {
        for (int i = 0; i < COPIES_PER_ROUND; i++) {
            if (waiting.isEmpty() || !copyOne(waiting.iterator().next())) {
                return;
            }
        }
        wake();
    }

    /** Returns false while the message is being read from disk. */
    private boolean copyOne(Preparation preparation) {
        PreparedMessage prepared = uncopied(preparation).get(0);
        Entry entry = prepared.entry();
        Message message = shelf.take(reader, entry, this::upcoming);
        if (message == null && shelf.unreadable(reader, entry) != null) {
            // The copy only shows that a decision is needed, which it does without the body too.
            message = prepared.head().withHeaders(prepared.head().headers().with(BODY_DAMAGED, FieldValue.of(true)));
        }
        if (message == null) {
            return false;
        }
        TransactionId id = preparation.id();
        Message copy = message.with(
                message.properties().withHeaders(message.headers().with(Prepare.ID, id.text())),
                message.notes().copiedFrom(entry.address()));
        chronicle.note(new Note.SetAside(entry.address()));
        preparations.setAside(id, courier.sendCopy(id.hostId(), NAME, copy));
        if (preparation.isSetAside()) {
            waiting.remove(preparation);
        }
        return true;
    }

    private Stream<Entry> upcoming() {
        return waiting.stream().flatMap(next -> uncopied(next).stream()).map(PreparedMessage::entry);
    }

    private static List<PreparedMessage> uncopied(Preparation preparation) {
        return preparation
                .messages()
                .subList(preparation.copies().size(), preparation.messages().size());
    }
}
