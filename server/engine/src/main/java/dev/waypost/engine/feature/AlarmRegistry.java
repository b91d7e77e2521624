package dev.waypost.engine.feature;

import dev.waypost.engine.api.admin.AlarmAdmin;
import dev.waypost.engine.api.message.LogText;
import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.engine.api.view.Alarm;
import dev.waypost.engine.api.view.AlarmKind;
import dev.waypost.engine.runtime.EngineClock;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The active alarms: at most one for each kind, virtual host and queue. They are kept in memory only, so code whose
 * condition outlasts a restart must raise its alarm again. Owned by the engine's thread.
 *
 * <p>Past either limit, a host's further alarms of a kind are merged into one alarm that names no queue. So every
 * host can always show every kind, whatever the other hosts do.
 */
public final class AlarmRegistry implements AlarmAdmin {
    static final int MAX_PER_HOST_AND_KIND = 50;
    static final int MAX_TOTAL = 1000;
    private static final int MAX_TEXT_BYTES = 1000;
    private static final Logger LOG = LoggerFactory.getLogger(AlarmRegistry.class);

    private final EngineClock clock;
    private final int shard;
    private final Map<Group, Map<@Nullable String, Alarm>> byGroupAndQueue = new HashMap<>();
    private int count;
    private long lastId;

    AlarmRegistry(EngineClock clock, int shard) {
        this.shard = shard;
        this.clock = clock;
    }

    /**
     * Raises and logs an alarm. Raising the same alarm again only increases its count and replaces its text.
     *
     * @param host null if the alarm concerns the whole broker
     * @param text a sentence that names the queue, and says what happened and what to do
     */
    public void raise(AlarmKind kind, @Nullable String host, @Nullable String queue, String text) {
        Map<@Nullable String, Alarm> group =
                byGroupAndQueue.computeIfAbsent(new Group(kind, host), unused -> new HashMap<>());
        boolean hasRoom = group.size() < MAX_PER_HOST_AND_KIND && count < MAX_TOTAL;
        String listedAs = hasRoom || group.containsKey(queue) ? queue : null;
        String cut = WireStrings.truncate(text, MAX_TEXT_BYTES);
        Alarm raised = group.get(listedAs);
        if (raised != null) {
            group.put(listedAs, raised.repeated(cut));
            return;
        }
        // Ids grow with the clock, so a dismissal that was meant for an earlier engine finds nothing.
        lastId = Math.max(lastId + 1, clock.nowMillis());
        group.put(
                listedAs,
                new Alarm(lastId * Shards.MAX + shard, kind, host, listedAs, null, cut, clock.nowMillis(), 1));
        count++;
        LOG.warn("alarm {}: {}", kind.label(), LogText.escape(cut));
    }

    /** Also true if the queue's alarm may have been merged into the alarm that names no queue. */
    public boolean isRaised(AlarmKind kind, String host, String queue) {
        Map<@Nullable String, Alarm> group = byGroupAndQueue.get(new Group(kind, host));
        return group != null && (group.containsKey(queue) || group.containsKey(null));
    }

    public void clear(AlarmKind kind, @Nullable String host, @Nullable String queue) {
        byGroupAndQueue.computeIfPresent(new Group(kind, host), (unused, group) -> {
            count -= group.remove(queue) == null ? 0 : 1;
            return group.isEmpty() ? null : group;
        });
    }

    @Override
    public void dismiss(Alarm alarm) {
        clear(alarm.kind(), alarm.host(), alarm.queue());
    }

    void clearQueue(String host, String queue) {
        for (AlarmKind kind : AlarmKind.values()) {
            clear(kind, host, queue);
        }
    }

    void clearHost(String host) {
        for (AlarmKind kind : AlarmKind.values()) {
            Map<@Nullable String, Alarm> group = byGroupAndQueue.remove(new Group(kind, host));
            count -= group == null ? 0 : group.size();
        }
    }

    @Override
    public List<Alarm> all() {
        return byGroupAndQueue.values().stream()
                .flatMap(group -> group.values().stream())
                .sorted(Comparator.comparingLong(Alarm::id))
                .toList();
    }

    private record Group(AlarmKind kind, @Nullable String host) {}
}
