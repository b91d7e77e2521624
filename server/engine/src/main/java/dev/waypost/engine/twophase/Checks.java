package dev.waypost.engine.twophase;

import dev.waypost.engine.chronicle.Chronicle;
import dev.waypost.engine.chronicle.Note;
import dev.waypost.engine.clock.Deadlines;
import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.field.FieldValue;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Properties;
import dev.waypost.engine.message.Property;
import dev.waypost.store.segment.Extent;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Sends a check message for each open transaction once per timeout. When the last check goes unanswered, it has the
 * transaction's messages copied to the {@link UndecidedQueue}.
 */
public final class Checks {
    public static final int MAX_CHECKS = 15;

    private static final String COUNT_HEADER = "x-check-count";
    private static final int PERSISTENT = 2;
    /** Bounds a round, since every check is due after a long stop. */
    private static final int MESSAGES_PER_ROUND = 1024;

    private final Preparations preparations;
    private final Courier courier;
    private final UndecidedQueue undecided;
    private final Chronicle chronicle;
    private final Schedule schedule;
    private final Deadlines<Preparation> timeouts;
    private final Set<Preparation> due = new LinkedHashSet<>();
    private final Deadlines<Checks> nextRun;

    public Checks(
            Preparations preparations,
            Courier courier,
            UndecidedQueue undecided,
            Chronicle chronicle,
            Schedule schedule) {
        this.preparations = preparations;
        this.courier = courier;
        this.undecided = undecided;
        this.chronicle = chronicle;
        this.schedule = schedule;
        this.timeouts = schedule.deadlines(this::fallDue);
        this.nextRun = schedule.deadlines(Checks::run);
        preparations.all().stream().filter(open -> !open.isSetAside()).forEach(this::watch);
    }

    /** Starts or restarts the wait for the transaction's next check. */
    void watch(Preparation preparation) {
        due.remove(preparation);
        undecided.stopCopying(preparation);
        timeouts.set(preparation, preparation.asking().dueAtMillis());
    }

    /** For a transaction that has been decided or dropped. */
    void forget(Preparation preparation, Extent by) {
        due.remove(preparation);
        timeouts.clear(preparation);
        undecided.withdraw(preparation, by);
    }

    private void fallDue(Preparation preparation) {
        if (preparation.asking().checks() >= MAX_CHECKS) {
            undecided.setAside(preparation);
        } else {
            due.add(preparation);
            nextRun.makeDue(this);
        }
    }

    private void run() {
        for (int messages = 0; messages < MESSAGES_PER_ROUND && !due.isEmpty(); ) {
            Preparation next = due.iterator().next();
            check(next);
            watch(next);
            messages += next.messages().size();
        }
        if (!due.isEmpty()) {
            nextRun.makeDue(this);
        }
    }

    /** A check counts even if its queue is deleted or full, so that the transaction still becomes undecided. */
    private void check(Preparation preparation) {
        TransactionId id = preparation.id();
        Preparation.Asking asking = preparation.asking();
        int count = asking.checks() + 1;
        Properties properties = Properties.NONE
                .with(Property.CORRELATION_ID, id.text())
                .withDeliveryMode(PERSISTENT)
                .withHeaders(FieldTable.EMPTY.with(COUNT_HEADER, FieldValue.of(count)));
        boolean sent = courier.offer(id.hostId(), Message.of("", asking.queue(), properties, new byte[0]));
        preparations.checked(
                id,
                new Preparation.Asking(
                        asking.queue(), asking.timeoutMillis(), count, schedule.after(asking.timeoutMillis())));
        preparation
                .messages()
                .forEach(message ->
                        chronicle.note(new Note.Checked(message.entry().address(), count, sent)));
    }
}
