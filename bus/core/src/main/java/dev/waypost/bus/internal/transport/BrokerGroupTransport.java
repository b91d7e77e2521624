package dev.waypost.bus.internal.transport;

import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The transport to one broker group, with what is needed to choose among several. */
public interface BrokerGroupTransport extends Transport {
    /** Replaces the addresses that it connects to. */
    void useNodes(List<URI> nodes);

    /** Why one of this instance's own queues would miss the message. */
    Optional<String> whyNotReady(Envelope envelope);

    /** The bindings of all subscribers on this broker group. Empty if they cannot be read now. */
    Optional<Set<SubscriberBinding>> subscriberBindings();

    /** The bindings last logged as missing here, by the broker group that has them. Empty if unreadable now. */
    Optional<Map<String, Set<SubscriberBinding>>> loggedMissingBindings();

    /**
     * Logs on this broker group which bindings of another it is missing, for instances that start while that is down.
     */
    void logMissingBindings(String otherGroup, Set<SubscriberBinding> missing);

    /** The dead queue of that name, whether or not it exists. */
    DeadQueue deadQueue(String name, @Nullable String idScope);

    /** False only if the queue is known to be gone. */
    boolean mayHaveQueue(String queue);
}
