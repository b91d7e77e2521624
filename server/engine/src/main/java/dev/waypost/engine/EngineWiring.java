package dev.waypost.engine;

import dev.waypost.engine.admin.AccountChanges;
import dev.waypost.engine.admin.AdminApi;
import dev.waypost.engine.admin.BulkJobLifecycle;
import dev.waypost.engine.admin.MessageLister;
import dev.waypost.engine.admin.Resender;
import dev.waypost.engine.admin.ViewFactory;
import dev.waypost.engine.admin.VirtualHostLifecycle;
import dev.waypost.engine.api.EngineLimits;
import dev.waypost.engine.api.message.Delay;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.declare.BindingRequests;
import dev.waypost.engine.declare.ExchangeRequests;
import dev.waypost.engine.declare.QueueRequests;
import dev.waypost.engine.delivery.AckHandler;
import dev.waypost.engine.delivery.ConsumeHandler;
import dev.waypost.engine.delivery.ConsumerTimeoutMonitor;
import dev.waypost.engine.delivery.DeliveryLimits;
import dev.waypost.engine.delivery.DeliveryReceipts;
import dev.waypost.engine.delivery.DeliverySender;
import dev.waypost.engine.delivery.GetHandler;
import dev.waypost.engine.delivery.MessageDispatcher;
import dev.waypost.engine.delivery.PrefetchHandler;
import dev.waypost.engine.delivery.QueueScheduler;
import dev.waypost.engine.feature.AlarmRegistry;
import dev.waypost.engine.feature.MemoryAlarm;
import dev.waypost.engine.feature.damage.DamagedIndexHandler;
import dev.waypost.engine.feature.damage.MessageQuarantine;
import dev.waypost.engine.feature.deadletter.DeadLetterRouter;
import dev.waypost.engine.feature.deadletter.DeadQueues;
import dev.waypost.engine.feature.deadletter.Redriver;
import dev.waypost.engine.feature.dedup.Deduplicator;
import dev.waypost.engine.feature.delay.DelayedHops;
import dev.waypost.engine.feature.delay.DelayedMessages;
import dev.waypost.engine.feature.delay.RoutingContext;
import dev.waypost.engine.feature.limit.MessageExpiry;
import dev.waypost.engine.feature.limit.QueueLengthLimit;
import dev.waypost.engine.feature.order.KeyOrdering;
import dev.waypost.engine.feature.order.OrderKeyQuota;
import dev.waypost.engine.feature.policy.PolicyChanges;
import dev.waypost.engine.feature.rate.QueueRateLimits;
import dev.waypost.engine.feature.retry.PoisonMessageIsolation;
import dev.waypost.engine.feature.retry.RetryScheduler;
import dev.waypost.engine.feature.twophase.CommitCostEstimator;
import dev.waypost.engine.feature.twophase.PreparedMessage;
import dev.waypost.engine.feature.twophase.PreparedTransactionRegistry;
import dev.waypost.engine.feature.twophase.RecentDecisions;
import dev.waypost.engine.feature.twophase.TransactionChecker;
import dev.waypost.engine.feature.twophase.TwoPhaseCoordinator;
import dev.waypost.engine.feature.twophase.TwoPhaseMessageSender;
import dev.waypost.engine.feature.twophase.TwoPhaseValidator;
import dev.waypost.engine.feature.twophase.UndecidedQueue;
import dev.waypost.engine.metadata.Topology;
import dev.waypost.engine.publish.ControlExchange;
import dev.waypost.engine.publish.DueMessageRouter;
import dev.waypost.engine.publish.ImmediateControlCommands;
import dev.waypost.engine.publish.PublishHandler;
import dev.waypost.engine.publish.PublishHistory;
import dev.waypost.engine.publish.PublishRouter;
import dev.waypost.engine.publish.TransactionRequests;
import dev.waypost.engine.publish.TransactionalPublisher;
import dev.waypost.engine.queue.QueuePrivacyRecorder;
import dev.waypost.engine.queue.QueueRegistry;
import dev.waypost.engine.queue.RunQueue;
import dev.waypost.engine.routing.Enqueuer;
import dev.waypost.engine.routing.Router;
import dev.waypost.engine.runtime.EngineClock;
import dev.waypost.engine.runtime.HistoryRecorder;
import dev.waypost.engine.runtime.TimeSharing;
import dev.waypost.engine.session.BindingRemoval;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.ConnectionLimit;
import dev.waypost.engine.session.ConsumerRegistry;
import dev.waypost.engine.session.DirectReplies;
import dev.waypost.engine.session.NameGenerator;
import dev.waypost.engine.session.QueueAccess;
import dev.waypost.engine.session.QueueLifecycle;
import dev.waypost.engine.session.TransactionLimits;
import dev.waypost.engine.storage.ExpiringIdSet;
import dev.waypost.engine.storage.IdQuota;
import dev.waypost.engine.storage.MessageStore;
import dev.waypost.engine.storage.StagingArea;
import dev.waypost.store.Store;
import dev.waypost.store.index.IndexEntry;
import java.util.random.RandomGenerator;

/** Constructs the parts of the engine that make decisions, each after the parts that it uses. */
final class EngineWiring {
    final ExchangeRequests exchanges;
    final BindingRequests bindings;
    final QueueRequests queueRequests;
    final PrefetchHandler prefetchHandler;
    final ConsumeHandler consumeHandler;
    final AckHandler ackHandler;
    final GetHandler getHandler;
    final QueueScheduler queueScheduler;
    final PublishRouter publishRouter;
    final PublishHandler publishHandler;
    final TransactionRequests transactions;
    final SessionLifecycle sessions;
    final RestartCleanup restartCleanup;
    final AdminApi admin;
    private final DueMessageRouter dueMessageRouter;
    private final DelayedMessages delays;
    private final EngineClock clock;

    EngineWiring(
            DurableState state,
            Store store,
            RunQueue runQueue,
            EngineClock clock,
            TimeSharing time,
            EngineLimits limits,
            RandomGenerator random) {
        this.clock = clock;
        Topology topology = state.topology;
        QueueRegistry queues = state.queues;
        StagingArea staging = state.staging;
        AlarmRegistry alarms = new AlarmRegistry(clock);
        queues.onDeletion(queue -> alarms.clearQueue(queue.host(), queue.name()));
        topology.onHostDeletion(alarms::clearHost);
        NameGenerator nameGenerator = new NameGenerator(random);
        ConsumerRegistry consumerRegistry = new ConsumerRegistry(queues, runQueue);
        DirectReplies replies = new DirectReplies(nameGenerator);
        MessageStore messageStore = new MessageStore(store, queues, runQueue);
        HistoryRecorder history = new HistoryRecorder(store.journal());
        QueuePrivacyRecorder.register(queues, history);
        PolicyChanges policies = new PolicyChanges(state.policies, topology, queues, time.jobs());

        state.memory.limitTo(limits.maxStateBytes(), new MemoryAlarm(alarms));

        // Declaring.
        QueueAccess access = new QueueAccess(queues);
        BindingRemoval bindingRemoval = new BindingRemoval(topology, queues, time.jobs());
        exchanges =
                new ExchangeRequests(topology, bindingRemoval, limits.topology().maxExchanges());
        QueueLifecycle life =
                new QueueLifecycle(topology, queues, bindingRemoval, consumerRegistry, clock, time.jobs());
        bindings = new BindingRequests(
                topology, exchanges, access, limits.topology().maxBindings());
        queueRequests = new QueueRequests(
                topology, queues, access, life, consumerRegistry, replies, nameGenerator, limits.maxQueues());

        // Entering a queue, and waiting in it.
        Router router = new Router(queues, time.budget(), limits.topology().maxBindings());
        MessageExpiry expiry = new MessageExpiry(
                queues,
                runQueue,
                clock,
                messageStore,
                state.expiryTimers,
                state.expiriesDue,
                store.journal().endAddress());
        IdQuota dedupQuota = new IdQuota(Deduplicator.SETTING, limits.maxDedupIds(), topology::hostCount);
        Deduplicator deduplicator = new Deduplicator(state.seenIds, queues, clock, dedupQuota);
        Enqueuer enqueuer = new Enqueuer(topology, messageStore, queues, expiry, deduplicator, clock, history);
        OrderKeyQuota keyQuota = new OrderKeyQuota(state.keyLocks, queues, runQueue, clock, limits.maxOrderKeys());
        KeyOrdering keys =
                new KeyOrdering(state.keyLocks, keyQuota, state.blockedByKey, queues, runQueue, expiry, time.jobs());
        QueueLengthLimit lengthLimit = new QueueLengthLimit(queues, expiry, keys::oldestBlocked);
        RetryScheduler retries =
                new RetryScheduler(queues, runQueue, expiry, clock, state.retryTimers, state.retriesDue);

        // Consuming.
        prefetchHandler = new PrefetchHandler(clock);
        consumeHandler = new ConsumeHandler(
                consumerRegistry,
                access,
                life,
                prefetchHandler,
                replies,
                nameGenerator,
                topology,
                limits.topology().maxConsumers());
        PoisonMessageIsolation isolation = new PoisonMessageIsolation(queues, clock, prefetchHandler::drained);
        ackHandler = new AckHandler(queues, runQueue, prefetchHandler, retries, isolation, time.jobs());
        ConsumerTimeoutMonitor timeouts = new ConsumerTimeoutMonitor(
                consumeHandler, ackHandler, retries, clock, limits.consumerTimeoutMillis(), this::refuse);
        queues.onReconfiguration(queue -> timeouts.recheck(consumerRegistry.find(queue)));
        DeliveryReceipts receipts = new DeliveryReceipts(nameGenerator);
        QueueRateLimits rateLimits = new QueueRateLimits(queues, runQueue, clock);
        DeliverySender deliverySender =
                new DeliverySender(queues, keys, rateLimits, isolation, timeouts, receipts, clock, history);
        DeliveryLimits deliveryLimits = new DeliveryLimits(topology, queues, clock, limits.maxUnacked());
        MessageDispatcher dispatcher = new MessageDispatcher(
                consumerRegistry, messageStore, expiry, keys, rateLimits, isolation, deliverySender, deliveryLimits);

        // Due messages and dead letters. Deadlines run in the order in which they are created, so timeouts come first.
        ExpiringIdSet cancelled =
                new ExpiringIdSet(state.cancelledIds, "max-cancellations", limits.maxCancellations(), topology);
        delays = new DelayedMessages(
                new DelayedMessages.Stored(state.delayedIds, state.delayedCounts, state.delayTimers, cancelled),
                messageStore,
                history,
                clock,
                this::routeDue);
        RoutingContext routing = new RoutingContext(
                topology, queues, router, enqueuer, delays, new DelayedHops(delays, limits.maxDelayMillis()), alarms);
        DeadQueues deadQueues = new DeadQueues(queues, access, life, alarms);
        DeadLetterRouter deadLetters =
                new DeadLetterRouter(routing, messageStore, keys, clock, consumerRegistry, deadQueues);
        queueScheduler = new QueueScheduler(
                runQueue, dispatcher, deadLetters, keys, retries, expiry, lengthLimit, store.journal(), time);
        getHandler = new GetHandler(
                access,
                life,
                queueScheduler,
                dispatcher,
                runQueue,
                new DamagedIndexHandler(store.pager(), state.lists, queues, runQueue, alarms, clock));

        // Publishing.
        PublishHistory publishHistory = new PublishHistory(history);
        dueMessageRouter = new DueMessageRouter(routing, deduplicator, replies, publishHistory);
        messageStore.whenDamaged(
                new MessageQuarantine(store, routing, life, access, keys, clock, this::routeDueByTimer));
        PreparedTransactionRegistry preparedTransactions = state.preparedTransactions;
        TwoPhaseMessageSender sender = new TwoPhaseMessageSender(topology, queues, enqueuer, messageStore, history);
        UndecidedQueue undecided = new UndecidedQueue(preparedTransactions, sender, messageStore, history, clock);
        TransactionChecker checker = new TransactionChecker(preparedTransactions, sender, undecided, history, clock);
        RecentDecisions decisions = new RecentDecisions(
                new ExpiringIdSet(state.decisions, RecentDecisions.SETTING, limits.maxDecisions(), topology), clock);
        TransactionLimits transactionLimits =
                new TransactionLimits(limits.maxTransactionBytes(), limits.maxTransactionOperations());
        CommitCostEstimator commitCost = new CommitCostEstimator(topology, router, time.budget(), transactionLimits);
        TwoPhaseValidator validator =
                new TwoPhaseValidator(preparedTransactions, decisions, queues, state.permissions, commitCost);
        TwoPhaseCoordinator twoPhase = new TwoPhaseCoordinator(
                new TwoPhaseCoordinator.Parts(preparedTransactions, decisions, validator, checker),
                topology,
                messageStore,
                history,
                clock,
                this::routeCommitted);
        publishRouter = new PublishRouter(
                router, messageStore, staging, replies, deduplicator, lengthLimit, clock, limits.maxDelayMillis());
        publishHandler = new PublishHandler(
                enqueuer, messageStore, replies, deadLetters, deduplicator, delays, twoPhase, clock, publishHistory);
        TransactionalPublisher held = new TransactionalPublisher(
                publishHandler, enqueuer, deduplicator, messageStore, staging, clock, publishHistory);
        Redriver redriver = new Redriver(queues, enqueuer, keys, history);
        ImmediateControlCommands immediateControl =
                new ImmediateControlCommands(router, receipts, ackHandler, messageStore, redriver);
        ControlExchange control = new ControlExchange(
                receipts, ackHandler, retries, keys, delays, twoPhase, clock, limits.maxDelayMillis());
        transactions = new TransactionRequests(
                publishRouter,
                publishHandler,
                held,
                control,
                immediateControl,
                ackHandler,
                staging,
                lengthLimit,
                transactionLimits);

        ConnectionLimit connectionLimit =
                new ConnectionLimit(topology, limits.topology().maxConnections());
        sessions = new SessionLifecycle(state, consumeHandler, ackHandler, transactions, life, connectionLimit, clock);
        sessions.onClose(timeouts::stopWatching);
        sessions.onClose(receipts::removeChannel);
        restartCleanup = new RestartCleanup(state, life, bindingRemoval, retries, runQueue);

        // Operating.
        admin = new AdminApi(
                new AccountChanges(state.users, state.permissions, topology, sessions),
                new VirtualHostLifecycle(topology, queues, sessions, state.memory, time.jobs()),
                policies,
                state.webhooks,
                alarms,
                new ViewFactory(
                        topology,
                        queues,
                        consumerRegistry,
                        sessions,
                        policies,
                        state.delayedCounts,
                        preparedTransactions,
                        state.blockedByKey,
                        state.hostCounters,
                        time.jobs()),
                sessions,
                queues,
                new MessageLister(
                        state.keyLocks,
                        state.blockedByKey,
                        state.retriesDue,
                        state.retryTimers,
                        state.delayTimers,
                        preparedTransactions),
                new BulkJobLifecycle(state.jobs, topology, messageStore, clock),
                new Resender(messageStore, enqueuer),
                redriver,
                delays,
                twoPhase,
                time.jobs());
    }

    private void refuse(Channel channel, Refusal refusal) {
        sessions.closeChannel(channel, refusal);
    }

    private void routeCommitted(PreparedMessage committed) {
        if (committed.delay().isPendingAt(clock.nowMillis())) {
            delays.delay(committed.head(), committed.entry(), committed.delay())
                    .start()
                    .run();
        } else {
            dueMessageRouter.route(committed.head(), committed.entry());
        }
    }

    /** Only the head of the message is in memory, so this goes through a timer, which reads the body. */
    private void routeDueByTimer(Message head, IndexEntry stored) {
        delays.delay(head, stored, Delay.NONE).start().run();
    }

    /** Runs the queues at once, so that a waiting consumer gets the message while it is still in memory. */
    private void routeDue(Message message, IndexEntry stored) {
        dueMessageRouter.route(message, stored);
        queueScheduler.runWoken();
    }
}
