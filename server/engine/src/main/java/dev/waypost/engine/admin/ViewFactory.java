package dev.waypost.engine.admin;

import dev.waypost.engine.api.admin.Views;
import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.definition.BindingDestination;
import dev.waypost.engine.api.definition.PolicyTarget;
import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.view.ChannelView;
import dev.waypost.engine.api.view.ConnectionView;
import dev.waypost.engine.api.view.ConsumerView;
import dev.waypost.engine.api.view.ExchangeView;
import dev.waypost.engine.api.view.HostCounters;
import dev.waypost.engine.api.view.HostView;
import dev.waypost.engine.api.view.QueueView;
import dev.waypost.engine.declare.QueuePlacement;
import dev.waypost.engine.declare.QueueRequests;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.delay.DelayedMessageCounts;
import dev.waypost.engine.feature.policy.PolicyApplier;
import dev.waypost.engine.feature.policy.PolicyChanges;
import dev.waypost.engine.feature.twophase.PreparedTransactionRegistry;
import dev.waypost.engine.metadata.Exchange;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.queue.PriorityLevel;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.runtime.JobScheduler;
import dev.waypost.engine.runtime.ScheduledTask;
import dev.waypost.engine.session.ActiveConnections;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Connection;
import dev.waypost.engine.session.Subscription;
import dev.waypost.engine.storage.PagedLists;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes immutable views of the engine's state for other threads. A long list is made over several turns, and is
 * returned as a {@link JobScheduler#collect supplier}.
 */
public record ViewFactory(
        EngineContext context,
        ActiveConnections activeConnections,
        PolicyChanges policies,
        DelayedMessageCounts delayed,
        PreparedTransactionRegistry preparedTransactions,
        PagedLists<QueuedMessage> blockedByKey,
        HostCounters hostCounters)
        implements Views {
    /** This many queues take about a millisecond, after which clients get their turn. */
    private static final int QUEUES_IN_A_SLICE = 2000;

    @Override
    public List<HostView> hosts() {
        return context.topology.hosts().stream().map(host -> host(host.name())).toList();
    }

    @Override
    public HostView host(String name) {
        VirtualHost host = context.topology.requireHost(name);
        long delayedCount = delayed.inHost(host.id()).values().stream()
                .mapToLong(Long::longValue)
                .sum();
        return new HostView(
                host.id(),
                name,
                host.metadata(),
                host.exchangeCount(),
                context.queues.countIn(name),
                delayedCount,
                preparedTransactions.preparedIn(host.id()),
                preparedTransactions.undecidedIn(host.id()),
                hostCounters.of(name).copy());
    }

    @Override
    public long messageCount(String hostName) {
        HostView host = host(hostName);
        return host.delayed()
                + host.prepared()
                + host.undecided()
                + context.queues.inHost(hostName).stream()
                        .filter(queue -> !queue.place().isCopy())
                        .mapToLong(QueueRequests::messagesIn)
                        .sum();
    }

    @Override
    public List<QueueView> queuesFrom(long id) {
        return context.queues
                .fromId(id)
                .filter(queue -> queue.isLocal() || queue.place().move() != null || delayed.forQueue(queue.id()) > 0)
                .limit(QUEUES_IN_A_SLICE)
                .map(this::of)
                .toList();
    }

    @Override
    public @Nullable QueueView findQueue(String host, String name) {
        Queue queue = context.queues.find(host, name);
        return queue == null ? null : of(queue);
    }

    @Override
    public Supplier<List<ExchangeView>> exchanges(String hostName) {
        VirtualHost host = context.topology.requireHost(hostName);
        return context.jobs.collect(hostName, host.exchanges(), (exchange, views) -> views.accept(of(host, exchange)));
    }

    @Override
    public @Nullable ExchangeView findExchange(String hostName, String name) {
        VirtualHost host = context.topology.requireHost(hostName);
        Exchange exchange = host.findExchange(name);
        return exchange == null ? null : of(host, exchange);
    }

    @Override
    public Supplier<List<Binding>> bindings(String hostName) {
        VirtualHost host = context.topology.requireHost(hostName);
        return context.jobs.collect(
                hostName,
                host.exchanges(),
                (exchange, all) ->
                        context.bindingRemoval.liveBindingsFrom(host, exchange).forEach(all));
    }

    @Override
    public List<Binding> bindingsFrom(String hostName, String exchange) {
        VirtualHost host = context.topology.requireHost(hostName);
        return context.bindingRemoval
                .liveBindingsFrom(host, host.exchange(exchange))
                .toList();
    }

    @Override
    public List<Binding> bindingsTo(String hostName, BindingDestination destination) {
        VirtualHost host = context.topology.requireHost(hostName);
        return context.bindingRemoval.exists(host, destination) ? host.bindingsTo(destination) : List.of();
    }

    @Override
    public Supplier<List<PolicyTarget>> policyQueues(String host) {
        context.topology.requireHost(host);
        return context.jobs.collect(host, context.queues.inHost(host), (queue, targets) -> {
            if (!queue.isDeleted()) {
                targets.accept(new PolicyTarget(PolicyApplier.kindOf(queue), queue.name(), policies.policyOf(queue)));
            }
        });
    }

    @Override
    public Supplier<List<ConnectionView>> connections() {
        return context.jobs.collect(ScheduledTask.NO_HOST, activeConnections.all(), (connection, views) -> {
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
        for (PriorityLevel level : queue.levels()) {
            unacked += level.unackedCount();
            retrying += level.parked().retrying().size();
            blocked += level.parked().blocked().size();
            oldest = Math.min(oldest, level.oldestEnteredAtMillis());
        }
        Queue dead = context.queues.findDeadQueue(queue);
        // The source counts the messages until it has handed all over.
        int counted = queue.place().isCopy() ? 0 : 1;
        return new QueueView(
                queue.id(),
                queue.shard(),
                queue.isLocal(),
                QueuePlacement.canMove(queue),
                queue.place().move(),
                (1 - counted) * queue.queuedCount(),
                queue.host(),
                queue.declaration(),
                queue.settings(),
                policies.policyOf(queue),
                counted * (queue.queuedCount() - retrying - blocked),
                unacked,
                counted * retrying,
                counted * blocked,
                delayed.forQueue(queue.id()),
                counted * queue.deadLetterCount(),
                dead == null || dead == queue ? null : new QueueView.DeadQueue(dead.name(), dead.queuedCount()),
                counted * queue.queuedBytes(),
                blockedByKey.keys(queue.id()).size(),
                context.consumers.consumerCount(queue),
                oldest == Long.MAX_VALUE ? null : oldest,
                queue.counters().copy());
    }

    private ExchangeView of(VirtualHost host, Exchange exchange) {
        return new ExchangeView(
                host.name(),
                exchange.declaration(),
                policies.policyOf(exchange),
                delayed.inHost(host.id()).getOrDefault(exchange.name(), 0L),
                exchange.counters().copy());
    }

    private static ConnectionView of(Connection connection) {
        Connection.Login login = connection.login();
        return new ConnectionView(
                login.id(),
                login.user(),
                login.host().name(),
                connection.peer().node(),
                login.origin(),
                login.atMillis(),
                connection.channels().stream().map(ViewFactory::of).toList());
    }

    private static ChannelView of(Channel channel) {
        return new ChannelView(
                channel.number(),
                channel.isConfirming(),
                channel.transaction() != null,
                channel.prefetch().perConsumer(),
                channel.unacked().size(),
                channel.subscriptions().values().stream().map(ViewFactory::of).toList(),
                channel.unackedBySource().entrySet().stream()
                        .filter(held -> !held.getKey().queue().isDeleted())
                        .map(held -> new ChannelView.UnackedCount(
                                held.getKey().queue().name(), held.getKey().consumerTag(), held.getValue()))
                        .toList());
    }

    private static ConsumerView of(Subscription consumer) {
        return new ConsumerView(
                consumer.tag(),
                consumer.consumers().queue().name(),
                consumer.options(),
                consumer.prefetch(),
                consumer.unackedCount(),
                consumer.consumers().isActive(consumer));
    }
}
