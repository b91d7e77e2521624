package dev.waypost.bus.internal.transport;

import dev.waypost.bus.internal.thread.Deadline;
import java.util.List;
import java.util.function.BiConsumer;

/** A broker. Every method may be called from any thread, and an outage is an answer, never an exception. */
public interface Transport extends AutoCloseable {
    /** How many failures of a message a group's queue survives. Being fixed, it never needs a queue changed. */
    int MAX_FAILURES = 50;

    /** Connects if need be, which may take seconds. */
    BrokerStatus connect();

    /** What was last seen, at once. */
    BrokerStatus status();

    /** Sends them all, and returns an outcome for each. One that the broker refuses takes no other with it. */
    List<Outcome> send(List<Envelope> envelopes, Deadline deadline);

    /** Sets the queue up if the broker is there, and from then on keeps consuming through any outage. */
    Feed consume(QueuePlan plan, BiConsumer<Feed, Arrival> receiver);

    /** Asks for each whether some queue would take it, and sends nothing: {@code SENT} is yes, and {@code UNROUTED} no. */
    List<Outcome> probe(List<Envelope> envelopes, Deadline deadline);

    /** False unless the broker has said that there is no such queue. */
    boolean isQueueGone(String queue);

    @Override
    void close();
}
