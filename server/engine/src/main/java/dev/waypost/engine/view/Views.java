package dev.waypost.engine.view;

import dev.waypost.engine.delay.DelayedCounts;
import dev.waypost.engine.list.PagedLists;
import dev.waypost.engine.match.Binding;
import dev.waypost.engine.match.Destination;
import dev.waypost.engine.policy.Governor;
import dev.waypost.engine.policy.PolicyTarget;
import dev.waypost.engine.queue.Lane;
import dev.waypost.engine.queue.Place;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.Queues;
import dev.waypost.engine.round.Jobs;
import dev.waypost.engine.round.Task;
import dev.waypost.engine.session.Audiences;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Connection;
import dev.waypost.engine.session.Connections;
import dev.waypost.engine.session.Subscription;
import dev.waypost.engine.tally.Tallies;
import dev.waypost.engine.topology.Exchange;
import dev.waypost.engine.topology.Topology;
import dev.waypost.engine.topology.VirtualHost;
import dev.waypost.engine.twophase.Preparations;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes immutable views of the engine's state for other threads. A long list is made over several turns, and is
 * returned as a {@link Jobs#collect supplier}.
 */
public final class Views {
    /** This many queues take about a millisecond, after which clients get their turn. */
    private static final int QUEUES_IN_A_SLICE = 2000;

    private final Topology topology;
    private final Queues queues;
    private final Audiences audiences;
    private final Connections connections;
    private final Governor governor;
    private final DelayedCounts delayed;
    private final Preparations preparations;
    private final PagedLists<Place> blockedByKey;
    private final Tallies tallies;
    private final Jobs jobs;

    public Views(
            Topology topology,
            Queues queues,
            Audiences audiences,
            Connections connections,
            Governor governor,
            DelayedCounts delayed,
            Preparations preparations,
            PagedLists<Place> blockedByKey,
            Tallies tallies,
            Jobs jobs) {
        this.topology = topology;
        this.queues = queues;
        this.audiences = audiences;
        this.connections = connections;
        this.governor = governor;
        this.delayed = delayed;
        this.preparations = preparations;
        this.blockedByKey = blockedByKey;
        this.tallies = tallies;
        this.jobs = jobs;
    }

    public List<HostView> hosts() {
        return topology.hosts().stream().map(host -> host(host.name())).toList();
    }

    /** Refuses a host that does not exist, as do the other methods that take a host. */
    public HostView host(String name) {
        VirtualHost host = topology.requireHost(name);
        long delayedCount = delayed.inHost(host.id()).values().stream()
                .mapToLong(Long::longValue)
                .sum();
        return new HostView(
                host.id(),
                name,
                host.profile(),
                host.exchangeCount(),
                queues.countIn(name),
                delayedCount,
                preparations.preparedIn(host.id()),
                preparations.undecidedIn(host.id()),
                tallies.of(name).copy());
    }

    /** The next queues of all hosts in order of id, from this id on. Empty at the end. */
    public List<QueueView> queuesFrom(long id) {
        return queues.from(id).limit(QUEUES_IN_A_SLICE).map(this::of).toList();
    }

    public @Nullable QueueView findQueue(String host, String name) {
        Queue queue = queues.find(host, name);
        return queue == null ? null : of(queue);
    }

    public Supplier<List<ExchangeView>> exchanges(String hostName) {
        VirtualHost host = topology.requireHost(hostName);
        return jobs.collect(hostName, host.exchanges(), (exchange, views) -> views.accept(of(host, exchange)));
    }

    public @Nullable ExchangeView findExchange(String hostName, String name) {
        VirtualHost host = topology.requireHost(hostName);
        Exchange exchange = host.findExchange(name);
        return exchange == null ? null : of(host, exchange);
    }

    /** Without the default exchange's bindings, which are implicit. */
    public Supplier<List<Binding>> bindings(String host) {
        return jobs.collect(
                host,
                topology.requireHost(host).exchanges(),
                (exchange, all) -> exchange.bindings().forEach(all));
    }

    public List<Binding> bindingsFrom(String host, String exchange) {
        return List.copyOf(topology.requireHost(host).exchange(exchange).bindings());
    }

    public List<Binding> bindingsTo(String host, Destination destination) {
        return topology.requireHost(host).bindingsTo(destination);
    }

    public Supplier<List<PolicyTarget>> policyQueues(String host) {
        return jobs.collect(topology.requireHost(host).name(), queues.in(host), (queue, targets) -> {
            if (!queue.isDeleted()) {
                targets.accept(new PolicyTarget(PolicyTarget.Kind.of(queue), queue.name(), governor.policyOf(queue)));
            }
        });
    }

    public Supplier<List<ConnectionView>> connections() {
        return jobs.collect(Task.NO_HOST, connections.all(), (connection, views) -> {
            if (connection.isLoggedIn()) {
                views.accept(of(connection));
            }
        });
    }

    private QueueView of(Queue queue) {
        long unacked = 0;
        long retrying = 0;
        long blocked = 0;
        long oldest = Long.MAX_VALUE;
        for (Lane lane : queue.lanes()) {
            unacked += lane.outCount();
            retrying += lane.parking().retrying().size();
            blocked += lane.parking().blocked().size();
            oldest = Math.min(oldest, lane.oldestEnteredAtMillis());
        }
        Queue dead = queues.find(queue.host(), queue.deadQueueName());
        return new QueueView(
                queue.id(),
                queue.host(),
                queue.declaration(),
                queue.settings(),
                governor.policyOf(queue),
                queue.queuedCount() - retrying - blocked,
                unacked,
                retrying,
                blocked,
                delayed.forQueue(queue.id()),
                queue.deadLetterCount(),
                dead == null || dead == queue ? null : new QueueView.DeadQueue(dead.name(), dead.queuedCount()),
                queue.queuedBytes(),
                blockedByKey.keys(queue.id()).size(),
                audiences.consumerCount(queue),
                oldest == Long.MAX_VALUE ? null : oldest,
                queue.tally().copy());
    }

    private ExchangeView of(VirtualHost host, Exchange exchange) {
        return new ExchangeView(
                host.name(),
                exchange.declaration(),
                governor.policyOf(exchange),
                delayed.inHost(host.id()).getOrDefault(exchange.name(), 0L),
                exchange.tally().copy());
    }

    private static ConnectionView of(Connection connection) {
        Connection.Login login = connection.login();
        return new ConnectionView(
                login.id(),
                login.user(),
                login.host().name(),
                login.origin(),
                login.atMillis(),
                connection.channels().stream().map(Views::of).toList());
    }

    private static ChannelView of(Channel channel) {
        return new ChannelView(
                channel.number(),
                channel.isConfirming(),
                channel.transaction() != null,
                channel.prefetch().perConsumer(),
                channel.unsettled().size(),
                channel.subscriptions().values().stream().map(Views::of).toList(),
                channel.heldCounts().entrySet().stream()
                        .filter(held -> !held.getKey().queue().isDeleted())
                        .map(held -> new ChannelView.Holder(
                                held.getKey().queue().name(), held.getKey().consumerTag(), held.getValue()))
                        .toList());
    }

    private static ConsumerView of(Subscription consumer) {
        return new ConsumerView(
                consumer.tag(),
                consumer.audience().queue().name(),
                consumer.options(),
                consumer.prefetch(),
                consumer.unsettledCount(),
                consumer.audience().isActive(consumer));
    }
}
