package dev.waypost.bus.internal.transport.zone;

import dev.waypost.bus.internal.thread.BackgroundLoop;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.BrokerGroupTransport;
import dev.waypost.bus.internal.transport.BrokerStatus;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.zone.BrokerGroup;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The client of one broker group. Its own thread keeps it connected, so that its outage delays no other group. */
public final class BrokerGroupClient {
    private static final Duration RECONNECT_INTERVAL = Duration.ofMillis(500);

    private final BrokerGroupTransport transport;
    private final BackgroundLoop loop;
    private final CompletableFuture<BrokerStatus> firstTry = new CompletableFuture<>();
    private volatile BrokerGroup group;
    private volatile @Nullable MissingBindings missingBindings;

    BrokerGroupClient(BrokerGroup group, BrokerGroupTransport transport) {
        this.group = group;
        this.transport = transport;
        this.loop = new BackgroundLoop("connection-" + group.name(), () -> {
            try {
                transport.connect();
            } finally {
                firstTry.complete(transport.status());
            }
            return RECONNECT_INTERVAL;
        });
    }

    public BrokerGroup group() {
        return group;
    }

    public BrokerStatus status() {
        return transport.status();
    }

    /** Why the group gets no messages though it is connected: its bindings have not been compared with the others'. */
    public Optional<String> whyUnverified() {
        return missingBindings == null ? Optional.of(notKnownYet()) : Optional.empty();
    }

    private String notKnownYet() {
        return "The subscribers of the broker group " + group.name() + " are not known yet";
    }

    /** The subscribers' queues that other broker groups have, and that this one lacks or has not fully bound. */
    public List<String> missingQueues() {
        var known = missingBindings;
        return known == null ? List.of() : known.queues(group.zone());
    }

    BrokerGroupTransport transport() {
        return transport;
    }

    void start() {
        loop.start();
    }

    boolean wasTried() {
        return firstTry.isDone();
    }

    void awaitFirstTry() {
        firstTry.join();
    }

    void update(BrokerGroup changed) {
        if (!changed.nodes().equals(group.nodes())) {
            transport.useNodes(changed.nodes());
        }
        group = changed;
    }

    /** Takes null while the missing bindings are unknown. Returns whether they have changed. */
    boolean updateMissingBindings(@Nullable MissingBindings found) {
        boolean changed = !Objects.equals(found, missingBindings);
        if (changed) {
            missingBindings = found;
        }
        return changed;
    }

    boolean isBlocked() {
        return status().state() == BrokerStatus.State.BLOCKED;
    }

    Optional<String> outage() {
        var status = status();
        return status.connected()
                ? Optional.empty()
                : Optional.of("The broker group " + group.name() + " is down: " + status.problem());
    }

    /** Why a subscriber would miss the message if it were sent here. */
    Optional<String> whyNotReady(Envelope envelope) {
        var known = missingBindings;
        if (known == null) {
            return Optional.of(notKnownYet());
        }
        return known.queueThatMisses(envelope, group.zone())
                .map(queue -> "The queue " + queue + " is not bound on the broker group " + group.name() + " yet")
                .or(() -> transport.whyNotReady(envelope));
    }

    void close() {
        transport.close();
        loop.stop(Deadline.in(Duration.ofSeconds(1)));
        firstTry.complete(transport.status());
    }
}
