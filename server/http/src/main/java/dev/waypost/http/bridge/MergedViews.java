package dev.waypost.http.bridge;

import dev.waypost.engine.api.view.QueueView;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Puts together what the shards have told of themselves. Each list of parts is in order of shard. */
final class MergedViews {
    private MergedViews() {}

    /** Adds up the views that have the same key, in the order in which the keys first come. */
    static <T> List<T> sum(List<List<T>> parts, Function<T, Object> key, BinaryOperator<T> plus) {
        if (parts.size() == 1) {
            return parts.get(0);
        }
        Map<Object, T> byKey = new LinkedHashMap<>();
        parts.forEach(part -> part.forEach(view -> byKey.merge(key.apply(view), view, plus)));
        return List.copyOf(byKey.values());
    }

    /** Each queue as its own shard sees it, with the delayed messages that wait for it anywhere. */
    static List<QueueView> queues(List<List<QueueView>> parts) {
        if (parts.size() == 1) {
            return parts.get(0);
        }
        Map<Long, Long> delayed = new HashMap<>();
        Map<List<String>, QueueView> byName = new HashMap<>();
        for (int shard = 0; shard < parts.size(); shard++) {
            for (QueueView queue : parts.get(shard)) {
                delayed.merge(queue.id(), queue.delayed(), Long::sum);
                if (queue.shard() == shard) {
                    byName.put(List.of(queue.host(), queue.name()), queue);
                }
            }
        }
        return byName.values().stream()
                .map(queue -> queue.with(delayed.getOrDefault(queue.id(), 0L), deadQueueOf(queue, byName)))
                .toList();
    }

    private static QueueView.@Nullable DeadQueue deadQueueOf(QueueView queue, Map<List<String>, QueueView> byName) {
        QueueView.DeadQueue dead = queue.deadQueue();
        QueueView view = dead == null ? null : byName.get(List.of(queue.host(), dead.name()));
        return view == null || view.shard() == queue.shard()
                ? dead
                : new QueueView.DeadQueue(view.name(), view.messages() - view.unacked());
    }
}
