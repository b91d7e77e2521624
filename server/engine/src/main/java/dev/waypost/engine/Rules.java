package dev.waypost.engine;

import dev.waypost.engine.admin.Accounts;
import dev.waypost.engine.admin.Hosts;
import dev.waypost.engine.admin.Office;
import dev.waypost.engine.alarm.Alarms;
import dev.waypost.engine.alarm.MemoryAlarm;
import dev.waypost.engine.bulk.BulkJobs;
import dev.waypost.engine.chronicle.Chronicle;
import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.control.Control;
import dev.waypost.engine.control.ImmediateControl;
import dev.waypost.engine.damage.DamagedIndexes;
import dev.waypost.engine.damage.DamagedMessages;
import dev.waypost.engine.deadletter.DeadLetters;
import dev.waypost.engine.deadletter.DeadQueues;
import dev.waypost.engine.deadletter.Redrives;
import dev.waypost.engine.declare.BindingRemoval;
import dev.waypost.engine.declare.Bindings;
import dev.waypost.engine.declare.Exchanges;
import dev.waypost.engine.declare.QueueAccess;
import dev.waypost.engine.declare.QueueLife;
import dev.waypost.engine.declare.QueueRequests;
import dev.waypost.engine.dedup.Deduplication;
import dev.waypost.engine.delay.Delay;
import dev.waypost.engine.delay.Delays;
import dev.waypost.engine.dispatch.DeliveryLimits;
import dev.waypost.engine.dispatch.Dispatcher;
import dev.waypost.engine.dispatch.Gets;
import dev.waypost.engine.dispatch.HandOver;
import dev.waypost.engine.dispatch.Prefetches;
import dev.waypost.engine.dispatch.Receipts;
import dev.waypost.engine.dispatch.Settlements;
import dev.waypost.engine.dispatch.Subscriptions;
import dev.waypost.engine.dispatch.Timeouts;
import dev.waypost.engine.dispatch.Turns;
import dev.waypost.engine.id.HostIds;
import dev.waypost.engine.id.IdQuota;
import dev.waypost.engine.limit.Expiry;
import dev.waypost.engine.limit.LengthLimit;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.order.KeyLimit;
import dev.waypost.engine.order.OrderKeys;
import dev.waypost.engine.policy.Governor;
import dev.waypost.engine.privacy.PrivacyNotes;
import dev.waypost.engine.publish.DueMessages;
import dev.waypost.engine.publish.Intake;
import dev.waypost.engine.publish.Publisher;
import dev.waypost.engine.publish.Records;
import dev.waypost.engine.publish.Resends;
import dev.waypost.engine.queue.Agenda;
import dev.waypost.engine.queue.Queues;
import dev.waypost.engine.rate.Rates;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.reply.DirectReplies;
import dev.waypost.engine.retry.Isolation;
import dev.waypost.engine.retry.Retries;
import dev.waypost.engine.roster.Rosters;
import dev.waypost.engine.round.TimeSharing;
import dev.waypost.engine.route.Detours;
import dev.waypost.engine.route.Enqueuer;
import dev.waypost.engine.route.Router;
import dev.waypost.engine.route.Routing;
import dev.waypost.engine.session.Audiences;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.ConnectionLimit;
import dev.waypost.engine.session.Names;
import dev.waypost.engine.session.TransactionLimits;
import dev.waypost.engine.shelf.Shelf;
import dev.waypost.engine.staging.Staging;
import dev.waypost.engine.topology.Topology;
import dev.waypost.engine.transaction.HeldPublishes;
import dev.waypost.engine.transaction.Transactions;
import dev.waypost.engine.twophase.Checks;
import dev.waypost.engine.twophase.CommitCost;
import dev.waypost.engine.twophase.Courier;
import dev.waypost.engine.twophase.Decisions;
import dev.waypost.engine.twophase.Guard;
import dev.waypost.engine.twophase.Preparations;
import dev.waypost.engine.twophase.PreparedMessage;
import dev.waypost.engine.twophase.TwoPhase;
import dev.waypost.engine.twophase.UndecidedQueue;
import dev.waypost.engine.view.Views;
import dev.waypost.store.Store;
import dev.waypost.store.index.Entry;
import java.util.random.RandomGenerator;

/** Constructs the parts of the engine that make decisions, each after the parts that it uses. */
final class Rules {
    final Exchanges exchanges;
    final Bindings bindings;
    final QueueRequests queueRequests;
    final Prefetches prefetches;
    final Subscriptions subscriptions;
    final Settlements settlements;
    final Gets gets;
    final Turns turns;
    final Intake intake;
    final Publisher publisher;
    final Transactions transactions;
    final Sessions sessions;
    final Restart restart;
    final Office office;
    private final DueMessages dueMessages;
    private final Delays delays;
    private final Schedule schedule;

    Rules(
            State state,
            Store store,
            Agenda agenda,
            Schedule schedule,
            TimeSharing time,
            EngineLimits limits,
            RandomGenerator random) {
        this.schedule = schedule;
        Topology topology = state.topology;
        Queues queues = state.queues;
        Staging staging = state.staging;
        Alarms alarms = new Alarms(schedule);
        queues.onDeletion(queue -> alarms.clearQueue(queue.host(), queue.name()));
        topology.onHostDeletion(alarms::clearHost);
        Names names = new Names(random);
        Audiences audiences = new Audiences(queues, agenda);
        DirectReplies replies = new DirectReplies(names);
        Shelf shelf = new Shelf(store, queues, agenda);
        Chronicle chronicle = new Chronicle(store.journal());
        PrivacyNotes.watch(queues, chronicle);
        Governor governor = new Governor(state.policies, topology, queues, time.jobs());

        state.memory.limitTo(limits.maxStateBytes(), new MemoryAlarm(alarms));

        // Declaring.
        QueueAccess access = new QueueAccess(queues);
        BindingRemoval bindingRemoval = new BindingRemoval(topology, queues, time.jobs());
        exchanges = new Exchanges(topology, bindingRemoval, limits.topology().maxExchanges());
        QueueLife life = new QueueLife(topology, queues, bindingRemoval, audiences, schedule, time.jobs());
        bindings = new Bindings(topology, exchanges, access, limits.topology().maxBindings());
        queueRequests =
                new QueueRequests(topology, queues, access, life, audiences, replies, names, limits.maxQueues());

        // Entering a queue, and waiting in it.
        Router router = new Router(queues, time.budget(), limits.topology().maxBindings());
        Expiry expiry = new Expiry(
                queues,
                agenda,
                schedule,
                shelf,
                state.expiryTimers,
                state.expiriesDue,
                store.journal().endAddress());
        IdQuota dedupQuota = new IdQuota(Deduplication.SETTING, limits.maxDedupIds(), topology::hostCount);
        Deduplication deduplication = new Deduplication(state.seenIds, queues, schedule, dedupQuota);
        Enqueuer enqueuer = new Enqueuer(queues, expiry, deduplication, schedule, chronicle);
        KeyLimit keyLimit = new KeyLimit(state.keyHolds, queues, agenda, schedule, limits.maxOrderKeys());
        OrderKeys keys =
                new OrderKeys(state.keyHolds, keyLimit, state.blockedByKey, queues, agenda, expiry, time.jobs());
        LengthLimit lengthLimit = new LengthLimit(queues, expiry, keys::oldestBlocked);
        Retries retries = new Retries(queues, agenda, expiry, schedule, state.retryTimers, state.retriesDue);

        // Consuming.
        prefetches = new Prefetches(schedule);
        subscriptions = new Subscriptions(
                audiences,
                access,
                life,
                prefetches,
                replies,
                names,
                topology,
                limits.topology().maxConsumers());
        Isolation isolation = new Isolation(queues, schedule, prefetches::drained);
        settlements = new Settlements(queues, agenda, prefetches, retries, isolation, time.jobs());
        Timeouts timeouts = new Timeouts(
                subscriptions, settlements, retries, schedule, limits.consumerTimeoutMillis(), this::refuse);
        queues.onReconfiguration(queue -> timeouts.reconsider(audiences.find(queue)));
        Receipts receipts = new Receipts(names);
        Rates rates = new Rates(queues, agenda, schedule);
        HandOver handOver = new HandOver(queues, keys, rates, isolation, timeouts, receipts, schedule, chronicle);
        DeliveryLimits deliveryLimits = new DeliveryLimits(topology, queues, schedule, limits.maxUnacked());
        Dispatcher dispatcher =
                new Dispatcher(audiences, shelf, expiry, keys, rates, isolation, handOver, deliveryLimits);

        // Due messages and dead letters. Deadlines run in the order in which they are created, so timeouts come first.
        HostIds cancelled = new HostIds(state.cancelledIds, "max-cancellations", limits.maxCancellations(), topology);
        delays = new Delays(
                new Delays.Stored(state.delayedIds, state.delayedCounts, state.delayTimers, cancelled),
                shelf,
                chronicle,
                schedule,
                this::fallDue);
        Routing routing = new Routing(
                topology, queues, router, enqueuer, delays, new Detours(delays, limits.maxDelayMillis()), alarms);
        DeadQueues deadQueues = new DeadQueues(queues, access, life, alarms);
        DeadLetters deadLetters = new DeadLetters(routing, shelf, keys, schedule, chronicle, audiences, deadQueues);
        turns = new Turns(agenda, dispatcher, deadLetters, keys, retries, expiry, lengthLimit, store.journal(), time);
        gets = new Gets(
                access,
                life,
                turns,
                dispatcher,
                agenda,
                new DamagedIndexes(store.pages(), state.lists, queues, agenda, alarms, schedule));

        // Publishing.
        Records records = new Records(chronicle);
        dueMessages = new DueMessages(routing, deduplication, replies, records);
        shelf.whenDamaged(new DamagedMessages(store, routing, life, access, keys, schedule, this::fallDueAgain));
        Preparations preparations = state.preparations;
        Courier courier = new Courier(topology, queues, enqueuer, shelf, chronicle);
        UndecidedQueue undecided = new UndecidedQueue(preparations, courier, shelf, chronicle, schedule);
        Checks checks = new Checks(preparations, courier, undecided, chronicle, schedule);
        Decisions decisions = new Decisions(
                new HostIds(state.decisions, Decisions.SETTING, limits.maxDecisions(), topology), schedule);
        TransactionLimits transactionLimits =
                new TransactionLimits(limits.maxTransactionBytes(), limits.maxTransactionOperations());
        CommitCost commitCost = new CommitCost(topology, router, time.budget(), transactionLimits);
        Guard guard = new Guard(preparations, decisions, queues, state.permissions, commitCost);
        TwoPhase twoPhase = new TwoPhase(
                new TwoPhase.Parts(preparations, decisions, guard, checks),
                topology,
                shelf,
                chronicle,
                schedule,
                this::release);
        intake = new Intake(
                router, shelf, staging, replies, deduplication, lengthLimit, schedule, limits.maxDelayMillis());
        publisher = new Publisher(
                enqueuer, shelf, replies, deadLetters, deduplication, delays, twoPhase, schedule, records);
        HeldPublishes held = new HeldPublishes(publisher, enqueuer, deduplication, shelf, staging, schedule, records);
        Redrives redrives = new Redrives(topology, queues, enqueuer, shelf, keys, chronicle);
        ImmediateControl immediateControl = new ImmediateControl(router, receipts, settlements, shelf, redrives);
        Control control =
                new Control(receipts, settlements, retries, keys, delays, twoPhase, schedule, limits.maxDelayMillis());
        transactions = new Transactions(
                intake,
                publisher,
                held,
                control,
                immediateControl,
                settlements,
                staging,
                lengthLimit,
                transactionLimits);

        ConnectionLimit connectionLimit =
                new ConnectionLimit(topology, limits.topology().maxConnections());
        sessions = new Sessions(state, subscriptions, settlements, transactions, life, connectionLimit, schedule);
        sessions.onClose(timeouts::forget);
        sessions.onClose(receipts::forget);
        restart = new Restart(state, life, bindingRemoval, retries, agenda);

        // Operating.
        office = new Office(
                new Accounts(state.users, state.permissions, topology, sessions),
                new Hosts(topology, queues, sessions, state.memory, time.jobs()),
                governor,
                state.webhooks,
                alarms,
                new Views(
                        topology,
                        queues,
                        audiences,
                        sessions,
                        governor,
                        state.delayedCounts,
                        preparations,
                        state.blockedByKey,
                        state.tallies,
                        time.jobs()),
                sessions,
                queues,
                new Rosters(
                        state.keyHolds,
                        state.blockedByKey,
                        state.retriesDue,
                        state.retryTimers,
                        state.delayTimers,
                        preparations),
                new BulkJobs(state.jobs, topology, shelf, schedule),
                new Resends(topology, shelf, enqueuer, chronicle),
                redrives,
                delays,
                twoPhase,
                time.jobs());
    }

    private void refuse(Channel channel, Refusal refusal) {
        sessions.refuse(channel, refusal);
    }

    private void release(PreparedMessage committed) {
        if (committed.delay().holdsAt(schedule.nowMillis())) {
            delays.hold(committed.head(), committed.entry(), committed.delay())
                    .start()
                    .run();
        } else {
            dueMessages.route(committed.head(), committed.entry());
        }
    }

    /** Only the head of the message is in memory, so this goes through a timer, which reads the body. */
    private void fallDueAgain(Message head, Entry stored) {
        delays.hold(head, stored, Delay.NONE).start().run();
    }

    /** Runs the queues at once, so that a waiting consumer gets the message while it is still in memory. */
    private void fallDue(Message message, Entry stored) {
        dueMessages.route(message, stored);
        turns.takeAll();
    }
}
