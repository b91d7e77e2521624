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

    /** Each queue as its own shard sees it, with what the others have for it. */
    static List<QueueView> queues(List<List<QueueView>> parts) {
        if (parts.size() == 1) {
            return parts.get(0);
        }
        Map<List<String>, QueueView> byName = new HashMap<>();
        for (QueueView queue : sum(parts, QueueView::id, MergedViews::merge)) {
            if (queue.isLocal() || queue.move() != null) {
                byName.put(List.of(queue.host(), queue.name()), queue);
            }
        }
        return byName.values().stream()
                .map(queue -> queue.with(deadQueueOf(queue, byName)))
                .toList();
    }

    /** Two shards both serve a queue only in views from before and after a move. */
    private static QueueView merge(QueueView one, QueueView other) {
        if (other.isLocal()) {
            return one.isLocal() ? one : other.plus(one);
        }
        return one.plus(other);
    }

    private static QueueView.@Nullable DeadQueue deadQueueOf(QueueView queue, Map<List<String>, QueueView> byName) {
        QueueView.DeadQueue dead = queue.deadQueue();
        QueueView view = dead == null ? null : byName.get(List.of(queue.host(), dead.name()));
        return view == null || (view.shard() == queue.shard() && view.move() == null && queue.move() == null)
                ? dead
                : new QueueView.DeadQueue(view.name(), view.messages() - view.unacked());
    }
}
