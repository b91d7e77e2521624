package dev.waypost.bus.internal.amqp;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.Interest;
import dev.waypost.bus.internal.transport.QueuePlan;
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
 * The subscribers' queues and bindings on one broker group, kept there in a {@link Register} and cached for one thread.
 * A subscriber appends a record whenever its bindings change, and its last record counts. So the queue is read again
 * only when its length has changed.
 */
final class Roster {
    private static final Logger LOG = LoggerFactory.getLogger(Roster.class);
    static final String SUBSCRIBERS = "waypost.bus.subscribers";
    private static final int MAX_SUPERSEDED = 1000;
    private static final Duration FOR_A_TURN = Duration.ofSeconds(3);
    private static final Duration ANSWER_FRESH_FOR = Duration.ofSeconds(10);

    private final Link link;
    private final String name;
    private final Map<String, Boolean> queuesThere = new HashMap<>();
    private Deadline answersExpire = Deadline.in(Duration.ZERO);
    private @Nullable Channel channel;
    private long length = -1;
    private Set<Interest> interests = Set.of();

    Roster(Link link, String name) {
        this.name = name;
        this.link = link;
    }

    /**
     * Adds this instance's bindings to those listed for its queue, which instances with other handlers may have made,
     * and removes the unbound ones. Returns false if that cannot be done just now.
     */
    static boolean enrol(Link link, Sender messages, QueuePlan plan) throws IOException {
        var turn = messages.link().isBlocked() ? Optional.<Register>empty() : Register.tryOpen(link, SUBSCRIBERS);
        if (turn.isEmpty()) {
            return false;
        }
        try (var register = turn.get()) {
            var listed = register.read().stream()
                    .map(entry -> BindingRecord.parse(entry.text()))
                    .filter(record -> record.label().equals(plan.queue()))
                    .reduce(new BindingRecord("", plan.queue(), Set.of()), (earlier, later) -> later);
            var bindings = new HashSet<>(listed.bindings());
            bindings.addAll(plan.bindings());
            bindings.removeAll(plan.unbound());
            var wanted = new BindingRecord(plan.zone(), plan.queue(), bindings);
            return wanted.equals(listed) || Register.append(messages, SUBSCRIBERS, wanted.text());
        }
    }

    Optional<Set<Interest>> interests() {
        try {
            var deadline = Deadline.in(FOR_A_TURN);
            while (!refresh()) {
                if (deadline.hasPassed()) {
                    return Optional.empty();
                }
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(
                        ThreadLocalRandom.current().nextInt(10, 50)));
            }
            return Optional.of(interests);
        } catch (IOException | ShutdownSignalException e) {
            LOG.debug("Cannot read {} of the broker group {}", name, link.brokerGroup(), e);
            return Optional.empty();
        }
    }

    /** Returns false if another reader holds the lock. */
    private boolean refresh() throws IOException {
        if (channel == null || !channel.isOpen()) {
            channel = link.openChannel();
            Register.declare(channel, name);
            length = -1;
        }
        var size = Register.size(channel, name);
        // Waiting to read merely because another instance is reading would keep many instances reading for ever.
        if (size.isEmpty() || size.getAsLong() == length) {
            return size.isPresent();
        }
        var turn = Register.tryOpen(link, name);
        if (turn.isPresent()) {
            try (var register = turn.get()) {
                read(register);
            }
        }
        return turn.isPresent();
    }

    private void read(Register register) throws IOException {
        var entries = register.read();
        var latest = new HashMap<String, Register.Entry>();
        var superseded = new ArrayList<Register.Entry>();
        for (var entry : entries) {
            Optional.ofNullable(latest.put(BindingRecord.parse(entry.text()).label(), entry))
                    .ifPresent(superseded::add);
        }
        interests = latest.values().stream()
                .map(entry -> BindingRecord.parse(entry.text()))
                .flatMap(record ->
                        record.bindings().stream().map(binding -> new Interest(record.label(), record.zone(), binding)))
                .collect(Collectors.toSet());
        length = entries.size();
        // Empty records are removed last, or a crash could bring the records that they replace back into force.
        latest.values().stream()
                .filter(entry -> BindingRecord.parse(entry.text()).bindings().isEmpty())
                .forEach(superseded::add);
        if (superseded.size() > MAX_SUPERSEDED) {
            for (var entry : superseded) {
                register.remove(entry);
            }
        }
    }

    boolean mayHaveQueue(String queue) {
        if (!link.status().connected()) {
            return queuesThere.getOrDefault(queue, true);
        }
        if (answersExpire.hasPassed()) {
            queuesThere.clear();
            answersExpire = Deadline.in(ANSWER_FRESH_FOR);
        }
        return queuesThere.computeIfAbsent(queue, unknown -> !link.isQueueGone(unknown));
    }
}
