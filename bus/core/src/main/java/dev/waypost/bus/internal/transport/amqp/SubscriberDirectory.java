package dev.waypost.bus.internal.transport.amqp;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.QueueSpec;
import dev.waypost.bus.internal.transport.SubscriberBinding;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The subscribers' queues and bindings on one broker group, kept there in a {@link RecordQueue} and cached for one
 * thread. A subscriber appends a record whenever its bindings change, and its last record counts. So the queue is read
 * again only when its length has changed.
 */
final class SubscriberDirectory {
    private static final Logger LOG = LoggerFactory.getLogger(SubscriberDirectory.class);
    static final String SUBSCRIBERS = "waypost.bus.subscribers";
    private static final int MAX_SUPERSEDED = 1000;
    private static final Duration LOCK_TIMEOUT = Duration.ofSeconds(3);
    private static final Duration QUEUE_CACHE_TTL = Duration.ofSeconds(10);

    private final BrokerConnection connection;
    private final String name;
    private final Map<String, Boolean> queueExists = new HashMap<>();
    private Deadline queueCacheExpiry = Deadline.in(Duration.ZERO);
    private @Nullable Channel channel;
    private long length = -1;
    private Set<SubscriberBinding> bindings = Set.of();

    SubscriberDirectory(BrokerConnection connection, String name) {
        this.name = name;
        this.connection = connection;
    }

    /**
     * Adds this instance's bindings to those listed for its queue, which instances with other handlers may have made,
     * and removes the unbound ones. Returns false if that cannot be done just now.
     */
    static boolean register(BrokerConnection connection, ConfirmingSender messages, QueueSpec spec) throws IOException {
        var locked = messages.connection().isBlocked()
                ? Optional.<RecordQueue>empty()
                : RecordQueue.tryOpen(connection, SUBSCRIBERS);
        if (locked.isEmpty()) {
            return false;
        }
        try (var records = locked.get()) {
            var listed = records.read().stream()
                    .map(entry -> BindingRecord.parse(entry.text()))
                    .filter(record -> record.label().equals(spec.queue()))
                    .reduce(new BindingRecord("", spec.queue(), Set.of()), (earlier, later) -> later);
            var bindings = new HashSet<>(listed.bindings());
            bindings.addAll(spec.bindings());
            bindings.removeAll(spec.unbound());
            var wanted = new BindingRecord(spec.zone(), spec.queue(), bindings);
            return wanted.equals(listed) || RecordQueue.append(messages, SUBSCRIBERS, wanted.text());
        }
    }

    Optional<Set<SubscriberBinding>> bindings() {
        try {
            var deadline = Deadline.in(LOCK_TIMEOUT);
            while (!refresh()) {
                if (deadline.hasPassed()) {
                    return Optional.empty();
                }
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(
                        ThreadLocalRandom.current().nextInt(10, 50)));
            }
            return Optional.of(bindings);
        } catch (IOException | ShutdownSignalException e) {
            LOG.debug("Cannot read {} of the broker group {}", name, connection.brokerGroup(), e);
            return Optional.empty();
        }
    }

    /** Returns false if another reader holds the lock. */
    private boolean refresh() throws IOException {
        if (channel == null || !channel.isOpen()) {
            channel = connection.openChannel();
            RecordQueue.declare(channel, name);
            length = -1;
        }
        var size = RecordQueue.size(channel, name);
        // Waiting to read merely because another instance is reading would keep many instances reading for ever.
        if (size.isEmpty() || size.getAsLong() == length) {
            return size.isPresent();
        }
        var locked = RecordQueue.tryOpen(connection, name);
        if (locked.isPresent()) {
            try (var records = locked.get()) {
                read(records);
            }
        }
        return locked.isPresent();
    }

    private void read(RecordQueue records) throws IOException {
        var entries = records.read();
        var latest = new HashMap<String, RecordQueue.Entry>();
        var superseded = new ArrayList<RecordQueue.Entry>();
        for (var entry : entries) {
            Optional.ofNullable(latest.put(BindingRecord.parse(entry.text()).label(), entry))
                    .ifPresent(superseded::add);
        }
        bindings = latest.values().stream()
                .map(entry -> BindingRecord.parse(entry.text()))
                .flatMap(record -> record.bindings().stream()
                        .map(binding -> new SubscriberBinding(record.label(), record.zone(), binding)))
                .collect(Collectors.toSet());
        length = entries.size();
        // Empty records are removed last, or a crash could bring the records that they replace back into force.
        latest.values().stream()
                .filter(entry -> BindingRecord.parse(entry.text()).bindings().isEmpty())
                .forEach(superseded::add);
        if (superseded.size() > MAX_SUPERSEDED) {
            for (var entry : superseded) {
                records.remove(entry);
            }
        }
    }

    boolean mayHaveQueue(String queue) {
        if (!connection.status().connected()) {
            return queueExists.getOrDefault(queue, true);
        }
        if (queueCacheExpiry.hasPassed()) {
            queueExists.clear();
            queueCacheExpiry = Deadline.in(QUEUE_CACHE_TTL);
        }
        return queueExists.computeIfAbsent(queue, unknown -> !connection.isQueueGone(unknown));
    }
}
