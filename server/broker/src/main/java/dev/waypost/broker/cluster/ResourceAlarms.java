package dev.waypost.broker.cluster;

import dev.waypost.engine.api.view.Alarm;
import dev.waypost.engine.api.view.AlarmKind;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The disk and memory of this node and of the other live members of its cluster, with an alarm for each node that is
 * low on either. Every node stores every message, so any alarm blocks the publishers of all nodes. It lasts as long as
 * its node, and is usable from any thread.
 */
public final class ResourceAlarms {
    private static final Logger LOG = LoggerFactory.getLogger(ResourceAlarms.class);

    private final String self;
    private final boolean isInCluster;
    private final SortedMap<String, ResourceUsage> usageByNode = new ConcurrentSkipListMap<>();
    private final Map<Shortage, Alarm> raised = new LinkedHashMap<>();
    private Consumer<@Nullable String> listener = reason -> {};
    private long lastId;
    private volatile @Nullable String blockedReason;

    private record Shortage(String node, AlarmKind kind) {}

    /** The node's name is null for a single broker. */
    public ResourceAlarms(@Nullable String node) {
        self = node == null ? SingleNodeMembership.NAME : node;
        isInCluster = node != null;
    }

    /** Replaces the listener. It gets {@link #blockedReason} now and at each change, and must not block. */
    public synchronized void whenBlockedChanges(Consumer<@Nullable String> wanted) {
        listener = wanted;
        wanted.accept(blockedReason);
    }

    /** What publishers are told, such as "low on disk on node b". Null while they may go on. */
    public @Nullable String blockedReason() {
        return blockedReason;
    }

    /** The oldest first. */
    public synchronized List<Alarm> all() {
        return List.copyOf(raised.values());
    }

    /** On any node. */
    public boolean isRaised(AlarmKind kind) {
        return all().stream().anyMatch(alarm -> alarm.kind() == kind);
    }

    /** A view of the nodes that have reported. */
    public SortedMap<String, ResourceUsage> usageByNode() {
        return Collections.unmodifiableSortedMap(usageByNode);
    }

    /** Null until this node has opened its data, and while its folder awaits repair. */
    public @Nullable ResourceUsage ownUsage() {
        return usageByNode.get(self);
    }

    /** The usage is null once that node is no longer a live member. */
    public synchronized void update(String node, @Nullable ResourceUsage usage) {
        usageByNode.compute(node, (same, former) -> usage);
        set(new Shortage(node, AlarmKind.LOW_DISK), usage != null && usage.isLowOnDisk() ? usage : null);
        set(new Shortage(node, AlarmKind.LOW_MEMORY), usage != null && usage.isLowOnMemory() ? usage : null);
        String reason = raised.keySet().stream().findFirst().map(this::reasonOf).orElse(null);
        if (!Objects.equals(reason, blockedReason)) {
            blockedReason = reason;
            listener.accept(reason);
        }
    }

    public boolean isInCluster() {
        return isInCluster;
    }

    public void updateOwn(@Nullable ResourceUsage usage) {
        update(self, usage);
    }

    /** The least {@code max-state-memory} of the nodes that have exceeded theirs. */
    public long stateCapBytes() {
        return usageByNode.values().stream()
                .filter(ResourceUsage::isLowOnMemory)
                .mapToLong(ResourceUsage::maxStateBytes)
                .min()
                .orElse(Long.MAX_VALUE);
    }

    private void set(Shortage shortage, @Nullable ResourceUsage low) {
        if (low == null) {
            if (raised.remove(shortage) != null) {
                LOG.info("no longer {}{}", reasonOf(shortage), raised.isEmpty() ? ": publishers may go on" : "");
            }
            return;
        }
        String text = textOf(shortage, low);
        Alarm former = raised.get(shortage);
        if (former == null) {
            LOG.warn("alarm {}: {}", shortage.kind().label(), text);
        }
        long id = former == null ? ++lastId : former.id();
        long sinceMillis = former == null ? System.currentTimeMillis() : former.sinceMillis();
        raised.put(shortage, new Alarm(id, shortage.kind(), null, null, shortage.node(), text, sinceMillis, 1));
    }

    private String reasonOf(Shortage shortage) {
        return (shortage.kind() == AlarmKind.LOW_DISK ? "low on disk" : "low on memory")
                + (isInCluster ? " on node " + shortage.node() : "");
    }

    private String textOf(Shortage shortage, ResourceUsage usage) {
        String who = isInCluster ? "node " + shortage.node() : "the broker";
        return shortage.kind() == AlarmKind.LOW_DISK
                ? "Publishers are blocked: %s has %d bytes of disk free, and min-free-disk is %d."
                        .formatted(who, usage.freeDiskBytes(), usage.minFreeDiskBytes())
                : "Publishers are blocked: %s holds %d bytes of state, and its max-state-memory is %d. Give it a larger heap."
                        .formatted(who, usage.stateBytes(), usage.maxStateBytes());
    }
}
