package dev.waypost.engine.salvage;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.State;
import dev.waypost.engine.queue.Lane;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.roster.Resident;
import dev.waypost.engine.roster.Roster;
import dev.waypost.engine.roster.Rosters;
import dev.waypost.engine.timer.Timer;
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
final class Remains {
    private final Rosters rosters;
    /** By queue id, and then by priority. */
    private final NavigableMap<Long, Map<Integer, LaneRemains>> lanes = new TreeMap<>();

    private final Map<Long, Timer> lateDelays = new LinkedHashMap<>();
    private final LongHashSet endedDelays = new LongHashSet();

    Remains(State state) {
        rosters = new Rosters(
                state.keyHolds,
                state.blockedByKey,
                state.retriesDue,
                state.retryTimers,
                state.delayTimers,
                state.preparations);
        List<Queue> queues = state.queues.all();
        for (Queue queue : queues) {
            for (Lane lane : queue.lanes()) {
                lanesOf(queue.id()).put(lane.priority(), new LaneRemains(lane));
            }
        }
        read(
                rosters.of(queues, EnumSet.of(Resident.Spot.UNACKED, Resident.Spot.DYING)),
                resident ->
                        lane(resident.queueId(), resident.place().priority()).put(kept(resident, state)));
        read(rosters.of(queues, EnumSet.of(Resident.Spot.RETRYING, Resident.Spot.BLOCKED)), resident -> {
            if (resident.entry().address() != 0) {
                lane(resident.queueId(), resident.place().priority()).putParked(kept(resident, state));
            }
        });
    }

    /** The pages were verified when they were copied, so an unreadable page is a failure of the scratch folder. */
    static void rethrow(StoreException unreadable) {
        throw unreadable;
    }

    LaneRemains lane(long queueId, int priority) {
        return lanesOf(queueId).computeIfAbsent(priority, LaneRemains::new);
    }

    /** Highest priority first. */
    Map<Integer, LaneRemains> lanesOf(long queueId) {
        return lanes.computeIfAbsent(queueId, unused -> new TreeMap<>(Comparator.reverseOrder()));
    }

    List<Long> queueIds() {
        return List.copyOf(lanes.keySet());
    }

    void forgetQueue(long queueId) {
        lanes.remove(queueId);
    }

    /** Ignores repeats: a timer is appended again each time that it moves to a finer bucket. */
    void delay(Timer timer) {
        lateDelays.putIfAbsent(timer.entry().address(), timer);
    }

    List<Timer> lateDelays() {
        return List.copyOf(lateDelays.values());
    }

    void endDelay(long address) {
        lateDelays.remove(address);
        endedDelays.add(address);
    }

    /** A message that could not be routed when it was due is delayed again. */
    void resumeDelay(long address) {
        endedDelays.remove(address);
    }

    /** Visits every delayed message once. Messages with the same due time come in the order of publishing. */
    void drainDelayed(Consumer<Timer> action) {
        Consumer<Timer> unlessEnded = timer -> {
            if (!endedDelays.contains(timer.entry().address())) {
                action.accept(timer);
            }
        };
        read(rosters.of(List.of(), EnumSet.of(Resident.Spot.DELAYED)), resident -> {
            lateDelays.remove(resident.entry().address());
            unlessEnded.accept(new Timer(resident.dueAtMillis(), resident.queueId(), resident.place()));
        });
        lateDelays.values().forEach(unlessEnded);
    }

    private static Kept kept(Resident resident, State state) {
        return Kept.of(resident, requireNonNull(state.queues.find(resident.queueId())));
    }

    private static void read(Roster roster, Consumer<Resident> action) {
        for (Roster.Section section : roster.sections()) {
            section.forEach(
                    resident -> {
                        action.accept(resident);
                        return true;
                    },
                    Remains::rethrow);
        }
    }
}
