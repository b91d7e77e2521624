package dev.waypost.engine.feature;

import dev.waypost.engine.api.EngineLimits;
import dev.waypost.engine.api.shard.Envelope;
import dev.waypost.engine.metadata.ShardRegistry;
import dev.waypost.engine.metadata.Topology;
import dev.waypost.engine.queue.QueueRegistry;
import dev.waypost.engine.queue.RunnableQueues;
import dev.waypost.engine.routing.Enqueuer;
import dev.waypost.engine.routing.Router;
import dev.waypost.engine.routing.SystemQueueAccess;
import dev.waypost.engine.runtime.EngineClock;
import dev.waypost.engine.runtime.EngineSchedulers;
import dev.waypost.engine.runtime.FactRecorder;
import dev.waypost.engine.runtime.HistoryRecorder;
import dev.waypost.engine.runtime.JobScheduler;
import dev.waypost.engine.runtime.StartupTasks;
import dev.waypost.engine.runtime.WorkBudget;
import dev.waypost.engine.session.BindingRemoval;
import dev.waypost.engine.session.ConsumerRegistry;
import dev.waypost.engine.session.DirectReplies;
import dev.waypost.engine.session.NameGenerator;
import dev.waypost.engine.session.QueueAccess;
import dev.waypost.engine.session.QueueLifecycle;
import dev.waypost.engine.session.TransactionLimits;
import dev.waypost.engine.storage.MessageStore;
import dev.waypost.engine.storage.Outbox;
import dev.waypost.engine.storage.PagedLists;
import dev.waypost.engine.storage.StagingArea;
import dev.waypost.store.Store;
import java.util.function.LongSupplier;
import java.util.random.RandomGenerator;

/**
 * The core of one engine, on which the features and the request handlers are built. It holds no feature, so a class
 * that uses a feature shows that in its parameters.
 */
public final class EngineContext {
    public final Store store;
    public final EngineLimits limits;
    public final TransactionLimits transactionLimits;

    public final EngineSchedulers time;
    public final WorkBudget budget;
    public final JobScheduler jobs;
    public final EngineClock clock;
    public final StartupTasks startup;
    public final HistoryRecorder history;
    public final AlarmRegistry alarms;

    public final Topology topology;
    public final QueueRegistry queues;
    public final RunnableQueues runnableQueues;
    public final ShardRegistry shards;
    public final StagingArea staging;
    public final MessageStore messageStore;
    public final Outbox outbox;
    public final SystemQueueAccess systemQueues;
    public final Router router;
    public final Enqueuer enqueuer;

    public final NameGenerator names;
    public final ConsumerRegistry consumers;
    public final DirectReplies replies;
    public final QueueAccess queueAccess;
    public final BindingRemoval bindingRemoval;
    public final QueueLifecycle queueLifecycle;

    public EngineContext(
            Store store,
            EngineLimits limits,
            RandomGenerator random,
            LongSupplier nanoClock,
            Topology topology,
            QueueRegistry queues,
            ShardRegistry shards,
            StagingArea staging,
            PagedLists<Envelope> outboxLists) {
        this.store = store;
        this.limits = limits;
        this.topology = topology;
        this.queues = queues;
        this.shards = shards;
        this.staging = staging;
        transactionLimits = new TransactionLimits(limits.maxTransactionBytes(), limits.maxTransactionOperations());

        time = EngineSchedulers.of(store.journal(), nanoClock);
        budget = time.budget();
        jobs = time.jobs();
        clock = new EngineClock(budget::beginTurn, budget::isTurnOver);
        startup = new StartupTasks(clock, budget);
        history = new HistoryRecorder(store.journal());
        alarms = new AlarmRegistry(clock, shards.own());
        queues.onDeletion(queue -> alarms.clearQueue(queue.host(), queue.name()));
        topology.onHostDeletion(alarms::clearHost);
        HistoryLevelRecorder.register(queues, history);

        runnableQueues = queues.runnableQueues();
        messageStore = new MessageStore(store, queues, runnableQueues, history, shards);
        outbox = new Outbox(outboxLists, new FactRecorder(store.journal()), shards, messageStore);
        systemQueues = new SystemQueueAccess(topology, queues, shards, outbox);
        router = new Router(queues, budget::spend, limits.topology().maxBindings());
        enqueuer = new Enqueuer(topology, messageStore, queues, clock, history, outbox);

        names = new NameGenerator(random, shards.own());
        consumers = new ConsumerRegistry(queues, runnableQueues);
        replies = new DirectReplies(names, shards, outbox);
        queueAccess = new QueueAccess(queues, consumers);
        bindingRemoval = new BindingRemoval(topology, queues, jobs, shards.decidesMetadata());
        queueLifecycle = new QueueLifecycle(topology, queues, bindingRemoval, consumers, clock, jobs);
    }

    /** Sets the time of the round, for deadlines and for the journal. */
    public void setTime(long nowMillis) {
        clock.setTime(nowMillis);
        store.journal().setTime(nowMillis);
    }
}
