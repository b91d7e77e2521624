package dev.waypost.bus.internal.transport.zone;

import dev.waypost.bus.internal.thread.BackgroundLoop;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.BrokerGroupTransport;
import dev.waypost.bus.internal.transport.BrokerStatus;
import dev.waypost.bus.internal.transport.DeadQueue;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Headers;
import dev.waypost.bus.internal.transport.InboundMessage;
import dev.waypost.bus.internal.transport.QueueConsumer;
import dev.waypost.bus.internal.transport.QueueSpec;
import dev.waypost.bus.internal.transport.SendOutcome;
import dev.waypost.bus.internal.transport.Transport;
import dev.waypost.bus.zone.BrokerGroup;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** All broker groups as one transport. A single broker is a list of one. */
public final class MultiBrokerTransport implements Transport {
    private static final Duration REFRESH_INTERVAL = Duration.ofMillis(500);

    private final BrokerGroupList groupList;
    private final BindingComparison comparison = new BindingComparison();
    private final BackgroundLoop loop = new BackgroundLoop("groups", this::step);
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
    private volatile boolean started;

    public MultiBrokerTransport(
            Supplier<List<BrokerGroup>> list, Function<BrokerGroup, BrokerGroupTransport> connector) {
        this.groupList = new BrokerGroupList(list, connector);
    }

    public List<BrokerGroupClient> clients() {
        return groupList.clients();
    }

    public List<URI> nodes() {
        return clients().stream().flatMap(it -> it.group().nodes().stream()).toList();
    }

    /** The listener runs when messages that had to wait may have become sendable. */
    public void onChange(Runnable listener) {
        listeners.add(listener);
    }

    /** Only the first call waits for the broker groups. From then on each group's client reconnects by itself. */
    @Override
    public BrokerStatus connect() {
        if (!started) {
            start();
        }
        return status();
    }

    private synchronized void start() {
        if (!started) {
            clients().forEach(BrokerGroupClient::start);
            clients().forEach(BrokerGroupClient::awaitFirstTry);
            comparison.run(clients());
            loop.start();
            started = true;
        }
    }

    private Duration step() {
        boolean listChanged = groupList.refresh();
        if (comparison.run(clients()) || listChanged) {
            listeners.forEach(Runnable::run);
        }
        return REFRESH_INTERVAL;
    }

    /** Connected if any group is, and Waypost only if all that are known are. */
    @Override
    public BrokerStatus status() {
        var clients = clients();
        if (clients.size() == 1) {
            return clients.get(0).status();
        }
        var statuses = clients.stream().map(BrokerGroupClient::status).toList();
        var best = best(statuses);
        return statuses.stream()
                .filter(it -> it.product() != null && !it.waypost())
                .findFirst()
                .map(plain -> new BrokerStatus(best.state(), plain.address(), plain.product(), false, best.problem()))
                .orElse(best);
    }

    /** The best status among the broker groups that an unkeyed message of this publisher could go to. */
    public BrokerStatus statusFor(Envelope envelope) {
        var statuses = Route.candidates(envelope, clients()).stream()
                .map(BrokerGroupClient::status)
                .toList();
        return statuses.isEmpty()
                ? new BrokerStatus(
                        BrokerStatus.State.UNREACHABLE, status().address(), null, false, Route.noGroupInZone(envelope))
                : best(statuses);
    }

    private static BrokerStatus best(List<BrokerStatus> statuses) {
        return statuses.stream().filter(BrokerStatus::connected).findFirst().orElse(statuses.get(0));
    }

    /** Why the start should fail, if a group has turned the login down. */
    public Optional<String> loginRefusal() {
        return clients().stream()
                .map(BrokerGroupClient::status)
                .filter(status -> status.state() == BrokerStatus.State.LOGIN_REFUSED)
                .map(status -> String.valueOf(status.problem()))
                .findFirst();
    }

    @Override
    public List<SendOutcome> send(List<Envelope> envelopes, Deadline deadline) {
        connect();
        return new BatchDispatcher(envelopes, deadline).to(clients());
    }

    /** The broker groups that could take the message now, in random order. If there is none, throws the reason. */
    public List<String> groupsFor(Envelope envelope, Function<String, RuntimeException> failure) {
        connect();
        var route = Route.of(envelope, clients());
        if (route.choices().isEmpty()) {
            throw failure.apply(route.problem());
        }
        return route.choices().stream().map(client -> client.group().name()).toList();
    }

    /** The broker groups for a topic's first keyed message. Outages are ignored, so that all topics get the same. */
    public List<String> groupsForNewTopic(Envelope envelope) {
        String chosen = envelope.header(Headers.KEYED_GROUPS);
        return chosen != null
                ? List.of(chosen.split(",", -1))
                : Route.inPublishersZone(envelope, clients()).stream()
                        .map(client -> client.group().name())
                        .toList();
    }

    @Override
    public QueueConsumer consume(QueueSpec spec, BiConsumer<QueueConsumer, InboundMessage> receiver) {
        var consumer = new MultiBrokerConsumer(spec, receiver);
        groupList.consume(consumer);
        return consumer;
    }

    /** A message is routable if any broker group says so, and unrouted only if all do. */
    @Override
    public List<SendOutcome> probe(List<Envelope> envelopes, Deadline deadline) {
        var outcomes = new ArrayList<>(Collections.nCopies(envelopes.size(), SendOutcome.UNROUTED));
        for (var client : clients()) {
            var answers = client.outage()
                    .map(reason -> Collections.nCopies(envelopes.size(), SendOutcome.unknown(reason)))
                    .orElseGet(() -> client.transport().probe(envelopes, deadline));
            for (int i = 0; i < outcomes.size(); i++) {
                if (!outcomes.get(i).isSent() && answers.get(i).kind() != SendOutcome.Kind.UNROUTED) {
                    outcomes.set(i, answers.get(i));
                }
            }
        }
        return outcomes;
    }

    @Override
    public boolean isQueueGone(String queue) {
        return clients().stream()
                .allMatch(client ->
                        client.outage().isEmpty() && client.transport().isQueueGone(queue));
    }

    /** The dead queue of that name in each broker group, by the group's name. */
    public Map<String, DeadQueue> deadQueues(String name, @Nullable String idScope) {
        var queues = new LinkedHashMap<String, DeadQueue>();
        clients()
                .forEach(client ->
                        queues.put(client.group().name(), client.transport().deadQueue(name, idScope)));
        return queues;
    }

    @Override
    public synchronized void close() {
        started = true;
        groupList.close();
        loop.stop(Deadline.in(Duration.ofSeconds(1)));
    }
}
