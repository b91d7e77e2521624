package dev.waypost.engine;

import dev.waypost.engine.admin.AccountChanges;
import dev.waypost.engine.admin.AdminOperations;
import dev.waypost.engine.admin.BulkJobLifecycle;
import dev.waypost.engine.admin.MessageOperations;
import dev.waypost.engine.admin.PatternDialectAlarms;
import dev.waypost.engine.admin.Resender;
import dev.waypost.engine.admin.ViewFactory;
import dev.waypost.engine.admin.VirtualHostLifecycle;
import dev.waypost.engine.api.Engine;
import dev.waypost.engine.api.EngineLimits;
import dev.waypost.engine.api.access.Permission;
import dev.waypost.engine.api.access.User;
import dev.waypost.engine.api.admin.AdminApi;
import dev.waypost.engine.api.client.ClientPeer;
import dev.waypost.engine.api.client.Submission;
import dev.waypost.engine.api.fact.FeatureLevels;
import dev.waypost.engine.api.link.NodeLink;
import dev.waypost.engine.api.link.PromotionOptions;
import dev.waypost.engine.api.link.ToLeader;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.delivery.QueueScheduler;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.lease.LeaseCoordinator;
import dev.waypost.engine.lease.LeasedConnection;
import dev.waypost.engine.runtime.EngineClock;
import dev.waypost.engine.runtime.EngineSchedulers;
import dev.waypost.engine.session.ActiveConnections;
import dev.waypost.engine.session.Connection;
import dev.waypost.engine.session.PendingOutputs;
import dev.waypost.engine.session.SessionRecorder;
import dev.waypost.engine.shard.ShardCoordinator;
import dev.waypost.store.Store;
import dev.waypost.store.journal.Journal;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;

/**
 * The engine that decides, on a broker that leads or runs alone.
 *
 * <p>A round handles requests and timers, records their facts, and seals the facts into a journal batch
 * together with the round's outputs: confirms, deliveries and replies. The outputs are sent once that batch
 * is durable.
 */
final class LeaderEngine implements Engine {
    private final Store store;
    private final Journal journal;
    private final StandbyEngine standby;
    private final EngineContext context;
    private final EngineSchedulers time;
    private final EngineClock clock;
    private final PendingOutputs pendingOutputs = new PendingOutputs();
    private final DurableState state;
    private final QueueScheduler queueScheduler;
    private final PendingSubmissions inbox;
    private final LeaseCoordinator leases;
    private final ShardCoordinator shards;
    private final AdminOperations admin;
    private final ArrayDeque<Runnable> adminRequests = new ArrayDeque<>();
    private final boolean isNew;

    LeaderEngine(
            StandbyEngine standby,
            PromotionOptions succession,
            EngineLimits limits,
            RandomGenerator random,
            LongSupplier nanoClock,
            long nowMillis) {
        this.standby = standby;
        this.store = standby.store;
        this.journal = store.journal();
        this.state = standby.state;
        this.context = state.newContext(limits, random, nanoClock);
        this.time = context.time;
        this.clock = context.clock;
        context.setTime(nowMillis);
        this.isNew = journal.endAddress() == 0;
        state.featureLevel.raiseTo(FeatureLevels.MIN);
        EngineWiring wiring = new EngineWiring(context, state);
        this.queueScheduler = wiring.queueScheduler;
        this.leases = new LeaseCoordinator(
                context,
                state.leases,
                state.clients,
                wiring.delivery,
                wiring.transactions,
                wiring.sessions,
                pendingOutputs,
                succession.memory(),
                this::submit);
        this.shards = new ShardCoordinator(
                wiring.features.forMoves(context, state, wiring.delivery.timeouts),
                state.metadata,
                state.recorder,
                succession.shards(),
                pendingOutputs,
                leases::liveNodes);
        this.admin = newAdmin(wiring.features, wiring.sessions);
        shards.receiveWith(state.recorder, standby.follower, admin, wiring.features.keys, wiring.features.deduplicator);
        this.inbox = new PendingSubmissions(
                this::connectionOf,
                RequestTable.of(
                        context,
                        wiring,
                        shards,
                        new RequestHandlers(wiring.sessions, time.jobs(), journal, leases::replayTransaction)),
                queueScheduler,
                time,
                context.outbox);
        time.budget().beginRound();
        leases.takeOver(
                succession.keepsClients(),
                survivors -> RestartCleanup.run(state, wiring.features.retries, survivors, succession.keepsClients()));
        if (state.shards.decidesMetadata()) {
            PatternDialectAlarms.report(admin, context.startup);
        }
    }

    @Override
    public boolean isNew() {
        return isNew;
    }

    @Override
    public void ensureVirtualHost(String name) {
        if (!admin.hosts().exists(name)) {
            state.topology.createHost(name);
            state.users.all().stream()
                    .filter(User::isAdministrator)
                    .forEach(user -> state.permissions.grant(Permission.full(user.name(), name)));
        }
    }

    @Override
    public long nextTimerAtMillis() {
        return clock.doneUpToMillis();
    }

    @Override
    public void raiseFeatureLevel(int level) {
        state.featureLevel.raiseTo(level);
    }

    @Override
    public void capStateMemory(long bytes) {
        state.memory.capAt(bytes);
    }

    @Override
    public void setStateShare(long bytes) {
        state.memory.setShare(bytes);
    }

    @Override
    public long inFlightCount() {
        return state.queues.inFlightCount();
    }

    @Override
    public void afterMetadata(long version, Runnable action) {
        shards.afterMetadata(version, action);
    }

    @Override
    public void saveUser(User user) {
        state.users.save(user);
    }

    @Override
    public void submit(Submission submission) {
        inbox.add(submission);
    }

    @Override
    public void receive(NodeLink link, List<ToLeader> messages) {
        leases.receive(link, messages);
    }

    @Override
    public void endLeases(Predicate<String> isNodeLost) {
        leases.endLeases(isNodeLost);
    }

    @Override
    public void close() {
        shards.close();
        leases.close();
    }

    @Override
    public <T> void ask(Function<AdminApi, T> work, CompletableFuture<T> answer) {
        adminRequests.addLast(() -> {
            ShardCoordinator.Progress before = shards.progress();
            Runnable reply = replyTo(work, answer);
            // If a job fails, its refusal is queued before the reply, and the future keeps the first of the two.
            time.jobs().whenFailed(failure -> pendingOutputs.add(refusalOf(failure, answer)));
            time.jobs().whenEnded(() -> shards.afterSpreading(before, () -> pendingOutputs.add(reply)));
        });
    }

    /** Connections are not closed one by one: to a queue, a stop is the same as a crash. */
    @Override
    public void stop(Runnable whenDurable) {
        standby.stop(whenDurable);
    }

    @Override
    public void clockJumped(long byMillis) {
        clock.clockJumped(byMillis);
    }

    @Override
    public long runRound(long nowMillis) {
        context.setTime(nowMillis);
        if (!standby.isStopping() && store.hasRoom()) {
            decide();
        }
        boolean hasRoom = seal();
        store.pager().evictToBudget();
        long checkpointDueAtMillis = standby.runRound(nowMillis);
        if (standby.isStopping() || !hasRoom || !store.pager().hasRoom()) {
            return journal.lingerUntilMillis();
        }
        return time.scheduler().hasWork()
                        || context.runnableQueues.hasWork()
                        || !adminRequests.isEmpty()
                        || leases.hasWork()
                ? nowMillis
                : Math.min(journal.lingerUntilMillis(), Math.min(clock.nextDueAtMillis(), checkpointDueAtMillis));
    }

    private Connection connectionOf(ClientPeer peer) {
        return peer instanceof LeasedConnection leased
                ? leased.connection()
                : new Connection(peer, SessionRecorder.NONE, pendingOutputs, state.staging);
    }

    private AdminOperations newAdmin(Features features, ActiveConnections connections) {
        return new AdminOperations(
                new AccountChanges(state.users, state.permissions, state.topology, connections),
                new VirtualHostLifecycle(context, connections, state.memory),
                features.policies,
                state.webhooks,
                context.alarms,
                new ViewFactory(
                        context,
                        connections,
                        features.policies,
                        state.delayedCounts,
                        state.preparedTransactions,
                        state.blockedByKey,
                        state.hostCounters),
                new MessageOperations(
                        context.queues,
                        state.newLister(),
                        new Resender(context),
                        features.redriver,
                        features.delays,
                        context.jobs),
                new BulkJobLifecycle(context, state.jobs),
                features.twoPhase,
                state.startupSettings,
                shards,
                connections);
    }

    private <T> Runnable replyTo(Function<AdminApi, T> work, CompletableFuture<T> answer) {
        try {
            T result = work.apply(admin);
            return () -> answer.complete(result);
        } catch (RuntimeException failure) {
            return refusalOf(failure, answer);
        }
    }

    private static Runnable refusalOf(RuntimeException failure, CompletableFuture<?> answer) {
        Refusal refusal = RequestFailures.toRefusal(failure);
        return () -> answer.completeExceptionally(refusal);
    }

    /** Timers, admin requests and tasks each get at least one turn a round, so that none can starve the others. */
    private void decide() {
        time.budget().beginRound();
        leases.beginRound();
        queueScheduler.resumeDeferred();
        clock.runDue();
        queueScheduler.runWoken();
        if (!adminRequests.isEmpty()) {
            runAdminRequests();
        }
        inbox.retryWaiting();
        time.scheduler().runTurns(queueScheduler::runWoken);
    }

    private void runAdminRequests() {
        time.budget().beginTurn();
        do {
            time.jobs().switchRequest();
            adminRequests.removeFirst().run();
            time.jobs().switchRequest();
            queueScheduler.runWoken();
        } while (!adminRequests.isEmpty() && !time.budget().isTurnOver());
    }

    /**
     * Hands the round's facts and outputs to the journal, which sends the outputs once the facts are durable. Returns
     * whether the journal has room for more. If not, the engine's thread is woken when it has.
     */
    private boolean seal() {
        boolean hasRoom = journal.hasRoom();
        shards.endRound();
        leases.endRound();
        if (pendingOutputs.isUrgent()) {
            journal.seal(pendingOutputs.drain());
        } else {
            journal.sealLingering(pendingOutputs.drain());
        }
        if (!hasRoom) {
            // The empty task wakes the engine's thread once the journal has caught up and has room again.
            journal.seal(() -> store.executors().engine().execute(() -> {}));
        }
        return hasRoom;
    }
}
