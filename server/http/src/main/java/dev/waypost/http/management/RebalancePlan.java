package dev.waypost.http.management;

import dev.waypost.engine.api.definition.SystemQueues;
import dev.waypost.engine.api.shard.QueueMove;
import dev.waypost.engine.api.view.QueueView;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Few moves that even out the shards' loads. A queue's load is the sum of its shares of the broker's rate, of its queued
 * bytes and of its queues. Again and again, the group that best halves a gap goes to the shard with the least load.
 */
final class RebalancePlan {
    private static final int MAX_MOVES = 100;
    /** Below these totals the shares shrink, so that a few messages do not decide. */
    private static final double MIN_RATE = 1000;

    private static final double MIN_BYTES = 1 << 30;
    /** A move must leave its target below what its source had, by this part of the mean load. */
    private static final double MIN_GAP = 0.1;

    private final double[] loads;
    private final List<Group> candidates = new ArrayList<>();

    /** The group's first queue stands for it. */
    record Move(List<QueueView> group, int target) {}

    private record Group(List<QueueView> queues, int shard, double load) {}

    RebalancePlan(List<QueueView> queues, ToDoubleFunction<QueueView> rate, int shardCount) {
        double allRate = Math.max(MIN_RATE, queues.stream().mapToDouble(rate).sum());
        double allBytes = Math.max(
                MIN_BYTES, queues.stream().mapToDouble(QueueView::queuedBytes).sum());
        ToDoubleFunction<QueueView> load =
                queue -> rate.applyAsDouble(queue) / allRate + queue.queuedBytes() / allBytes + 1.0 / queues.size();
        loads = new double[shardCount];
        for (List<QueueView> group : groupsOf(queues)) {
            group.forEach(queue -> loads[destinationOf(queue)] += load.applyAsDouble(queue));
            if (group.stream().allMatch(queue -> queue.canMove() && queue.move() == null)) {
                candidates.add(new Group(
                        group,
                        group.get(0).shard(),
                        group.stream().mapToDouble(load).sum()));
            }
        }
    }

    /** Call once. */
    List<Move> moves() {
        List<Move> moves = new ArrayList<>();
        double minGap = MIN_GAP * Arrays.stream(loads).average().orElseThrow();
        while (moves.size() < MAX_MOVES) {
            int target = IntStream.range(0, loads.length)
                    .boxed()
                    .min(Comparator.comparingDouble(shard -> loads[shard]))
                    .orElseThrow();
            Optional<Group> best = candidates.stream()
                    .filter(group -> loads[group.shard()] - loads[target] - group.load() > minGap)
                    .max(Comparator.comparingDouble(group -> gain(group, target)));
            if (best.isEmpty()) {
                break;
            }
            Group group = best.get();
            candidates.remove(group);
            loads[group.shard()] -= group.load();
            loads[target] += group.load();
            moves.add(new Move(group.queues(), target));
        }
        return moves;
    }

    /** Half of what the move takes off the sum of the squared loads. */
    private double gain(Group group, int target) {
        return group.load() * (loads[group.shard()] - loads[target] - group.load());
    }

    /** Queues with one {@code x-shard-group} move together, and so does a queue with its dead queue. */
    private static Collection<List<QueueView>> groupsOf(List<QueueView> queues) {
        Map<List<String>, String> groupByPair = new HashMap<>();
        queues.forEach(queue -> Optional.ofNullable(queue.settings().shardGroup())
                .ifPresent(group -> groupByPair.put(pairOf(queue), group)));
        return queues.stream()
                .collect(Collectors.groupingBy(
                        queue -> Optional.ofNullable(groupByPair.get(pairOf(queue)))
                                .map(group -> List.of(queue.host(), "", group))
                                .orElse(pairOf(queue)),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .values();
    }

    private static List<String> pairOf(QueueView queue) {
        return List.of(
                queue.host(), Objects.requireNonNullElse(SystemQueues.originOfDeadQueue(queue.name()), queue.name()));
    }

    private static int destinationOf(QueueView queue) {
        QueueMove move = queue.move();
        return move == null ? queue.shard() : move.target();
    }
}
