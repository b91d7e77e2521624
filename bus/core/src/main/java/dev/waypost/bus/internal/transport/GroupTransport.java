package dev.waypost.bus.internal.transport;

import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The transport to one broker group, with what is needed to choose among several. */
public interface GroupTransport extends Transport {
    /** For its next connections. */
    void useNodes(List<URI> nodes);

    /** Why one of this instance's own queues would miss the message. */
    Optional<String> obstacle(Envelope envelope);

    /** What subscribers have bound here. Empty if that cannot be read now. */
    Optional<Set<Interest>> interests();

    /** What it was last noted to lack, by the name of the group that has it. Empty if that cannot be read now. */
    Optional<Map<String, Set<Interest>>> notedLacks();

    /** Notes on this group what it lacks of another's, for instances that start while the other is down. */
    void noteLack(String otherGroup, Set<Interest> lack);

    /** The dead queue of that name, whether or not it exists. */
    DeadQueue deadQueue(String name, @Nullable String idScope);

    /** False only if the queue is known to be gone. */
    boolean mayHaveQueue(String queue);
}
