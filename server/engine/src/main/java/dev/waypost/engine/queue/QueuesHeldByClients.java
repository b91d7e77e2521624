package dev.waypost.engine.queue;

import java.util.ArrayList;
import java.util.List;

/**
 * The queues of which a client may hold something: those that are exclusive, or have messages in flight. A new leader
 * looks at these alone. A queue may enter and leave with every message, so both take constant time and allocate
 * nothing.
 */
final class QueuesHeldByClients {
    static final int ABSENT = -1;

    private final List<Queue> queues = new ArrayList<>();

    List<Queue> all() {
        return List.copyOf(queues);
    }

    void update(Queue queue) {
        boolean isHeld = queue.inFlightCount() > 0 || (queue.declaration().exclusive() && !queue.isDeleted());
        if (isHeld && queue.heldIndex == ABSENT) {
            queue.heldIndex = queues.size();
            queues.add(queue);
        } else if (!isHeld && queue.heldIndex != ABSENT) {
            Queue last = queues.get(queues.size() - 1);
            last.heldIndex = queue.heldIndex;
            queues.set(last.heldIndex, last);
            queues.remove(queues.size() - 1);
            queue.heldIndex = ABSENT;
        }
    }
}
