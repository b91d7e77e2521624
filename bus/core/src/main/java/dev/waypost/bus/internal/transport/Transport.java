package dev.waypost.bus.internal.transport;

import dev.waypost.bus.internal.thread.Deadline;
import java.util.List;
import java.util.function.BiConsumer;

/** What the bus needs from a broker. It is thread-safe, and reports an outage in its results, never by an exception. */
public interface Transport extends AutoCloseable {
    /** The delivery limit of every group's queue. It is fixed, since a queue's arguments cannot be changed. */
    int MAX_FAILURES = 50;

    /** Connects if need be, which may take seconds. */
    BrokerStatus connect();

    /** The last known status. It does not block. */
    BrokerStatus status();

    /** Returns an outcome for each envelope. A message that the broker refuses does not fail the others. */
    List<SendOutcome> send(List<Envelope> envelopes, Deadline deadline);

    /** Sets the queue up if the broker is there, and from then on keeps consuming through any outage. */
    QueueConsumer consume(QueueSpec spec, BiConsumer<QueueConsumer, InboundMessage> receiver);

    /**
     * Asks whether some queue would take each envelope, and sends none: {@code SENT} is yes, {@code UNROUTED} is no.
     */
    List<SendOutcome> probe(List<Envelope> envelopes, Deadline deadline);

    /** False unless the broker has said that there is no such queue. */
    boolean isQueueGone(String queue);

    @Override
    void close();
}
