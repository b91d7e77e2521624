package dev.waypost.salvage;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.DurableState;
import dev.waypost.engine.admin.MessageLister;
import dev.waypost.engine.api.view.ListedMessage;
import dev.waypost.engine.api.view.MessageListing;
import dev.waypost.engine.queue.PriorityLevel;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.storage.MessageTimer;
import dev.waypost.store.disk.StoreException;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.agrona.collections.LongHashSet;

/** Where every live message is. It starts from the state at the gap, and the facts after the gap then update it. */
final class SalvagedIndex {
    private final MessageLister lister;
    /** By queue id, and then by priority. */
    private final NavigableMap<Long, Map<Integer, SalvagedLevel>> levels = new TreeMap<>();

    private final Map<Long, MessageTimer> delaysAfterGap = new LinkedHashMap<>();
    private final LongHashSet endedDelays = new LongHashSet();

    SalvagedIndex(DurableState state) {
        lister = state.newLister();
        List<Queue> queues = state.queues.all();
        for (Queue queue : queues) {
            for (PriorityLevel level : queue.levels()) {
                levelsOf(queue.id()).put(level.priority(), new SalvagedLevel(level));
            }
        }
        read(
                lister.list(queues, EnumSet.of(ListedMessage.Status.UNACKED, ListedMessage.Status.DEAD_LETTERING)),
                listed -> level(listed.queueId(), listed.queued().priority()).put(salvaged(listed, state)));
        read(lister.list(queues, EnumSet.of(ListedMessage.Status.RETRYING, ListedMessage.Status.BLOCKED)), listed -> {
            if (listed.entry().address() != 0) {
                level(listed.queueId(), listed.queued().priority()).putParked(salvaged(listed, state));
            }
        });
    }

    /** The pages were verified when they were copied, so an unreadable page is a failure of the scratch folder. */
    static void rethrow(StoreException unreadable) {
        throw unreadable;
    }

    SalvagedLevel level(long queueId, int priority) {
        return levelsOf(queueId).computeIfAbsent(priority, SalvagedLevel::new);
    }

    /** Highest priority first. */
    Map<Integer, SalvagedLevel> levelsOf(long queueId) {
        return levels.computeIfAbsent(queueId, unused -> new TreeMap<>(Comparator.reverseOrder()));
    }

    boolean has(long queueId) {
        return levels.containsKey(queueId);
    }

    List<Long> queueIds() {
        return List.copyOf(levels.keySet());
    }

    void removeQueue(long queueId) {
        levels.remove(queueId);
    }

    /** Ignores repeats: a timer is appended again each time that it moves to a finer bucket. */
    void delay(MessageTimer timer) {
        delaysAfterGap.putIfAbsent(timer.entry().address(), timer);
    }

    List<MessageTimer> delaysAfterGap() {
        return List.copyOf(delaysAfterGap.values());
    }

    void endDelay(long address) {
        delaysAfterGap.remove(address);
        endedDelays.add(address);
    }

    /** A message that could not be routed when it was due is delayed again. */
    void resumeDelay(long address) {
        endedDelays.remove(address);
    }

    /** Visits every delayed message once. Messages with the same due time come in the order of publishing. */
    void drainDelayed(Consumer<MessageTimer> action) {
        Consumer<MessageTimer> unlessEnded = timer -> {
            if (!endedDelays.contains(timer.entry().address())) {
                action.accept(timer);
            }
        };
        read(lister.list(List.of(), EnumSet.of(ListedMessage.Status.DELAYED)), listed -> {
            delaysAfterGap.remove(listed.entry().address());
            unlessEnded.accept(new MessageTimer(listed.dueAtMillis(), listed.queueId(), listed.queued()));
        });
        delaysAfterGap.values().forEach(unlessEnded);
    }

    private static SalvagedMessage salvaged(ListedMessage listed, DurableState state) {
        return SalvagedMessage.of(listed, requireNonNull(state.queues.find(listed.queueId())));
    }

    private static void read(MessageListing listing, Consumer<ListedMessage> action) {
        for (MessageListing.Section section : listing.sections()) {
            section.forEach(
                    listed -> {
                        action.accept(listed);
                        return true;
                    },
                    SalvagedIndex::rethrow);
        }
    }
}
