package dev.waypost.engine;

import dev.waypost.engine.access.Permission;
import dev.waypost.engine.access.User;
import dev.waypost.engine.admin.ChangedPatterns;
import dev.waypost.engine.admin.Office;
import dev.waypost.engine.client.Submission;
import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.dispatch.Turns;
import dev.waypost.engine.queue.Agenda;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.round.TimeSharing;
import dev.waypost.engine.round.WorkBudget;
import dev.waypost.engine.session.Connection;
import dev.waypost.engine.session.Outgoing;
import dev.waypost.store.Store;
import dev.waypost.store.journal.Journal;
import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.random.RandomGenerator;

/**
 * The broker's state machine. One thread owns it, and calls {@link #runRound} after a submission has
 * arrived, after a callback of the store has run, and when the time that the last round returned has come.
 *
 * <p>A round handles requests and timers, records their facts, and seals the facts into a journal batch
 * together with the round's outputs: confirms, deliveries and replies. The outputs are sent once that batch
 * is durable.
 */
public final class Engine implements Rounds {
    private final Store store;
    private final Journal journal;
    private final Standby standby;
    private final Agenda agenda;
    private final TimeSharing time;
    private final Schedule schedule;
    private final Outgoing outgoing = new Outgoing();
    private final State state;
    private final Turns turns;
    private final Inbox inbox;
    private final Office office;
    private final ArrayDeque<Runnable> errands = new ArrayDeque<>();
    private final boolean isNew;

    /**
     * Takes over the state of a standby. No write of an index page may be in progress.
     *
     * @param nanoClock used only to measure how long a turn has taken
     */
    public Engine(
            Standby standby, EngineLimits limits, RandomGenerator random, LongSupplier nanoClock, long nowMillis) {
        this.standby = standby;
        this.store = standby.store;
        this.journal = store.journal();
        this.agenda = standby.agenda;
        this.state = standby.state;
        this.time = TimeSharing.of(journal, nanoClock);
        this.schedule = new Schedule(time.budget()::beginTurn, time.budget()::isTurnOver);

        setTime(nowMillis);
        Rules rules = new Rules(state, store, agenda, schedule, time, limits, random);
        this.isNew = journal.endAddress() == 0;
        this.turns = rules.turns;
        this.office = rules.office;
        this.inbox = new Inbox(
                peer -> new Connection(peer, outgoing, state.staging),
                Routes.of(rules, new Handlers(rules.sessions, time.jobs(), journal)),
                turns,
                time);
        time.budget().beginRound();
        rules.restart.record();
        ChangedPatterns.report(office);
    }

    /** Whether the data folder held nothing when the engine started. */
    public boolean isNew() {
        return isNew;
    }

    /** Creates the virtual host if it is missing, and then gives every administrator full permissions on it. */
    public void ensureVirtualHost(String name) {
        if (!office.hosts().exists(name)) {
            state.topology.createHost(name);
            state.users.all().stream()
                    .filter(User::isAdministrator)
                    .forEach(user -> state.permissions.grant(Permission.full(user.name(), name)));
        }
    }

    /** Every timer that is due before this time has fired. {@code Long.MAX_VALUE} if no timer is pending. */
    public long nextTimerAtMillis() {
        return schedule.doneUpToMillis();
    }

    public void saveUser(User user) {
        state.users.save(user);
    }

    public void submit(Submission submission) {
        inbox.add(submission);
    }

    /**
     * Runs an administrative operation in a later round. The answer, or the {@link Refusal}, is given once
     * the jobs that the operation started have ended and all their facts are durable.
     */
    public <T> void ask(Function<Office, T> work, CompletableFuture<T> answer) {
        errands.addLast(() -> {
            Runnable reply = replyTo(work, answer);
            // If a job fails, its refusal is queued before the reply, and the future keeps the first of the two.
            time.jobs().whenFailed(failure -> outgoing.add(refusalOf(failure, answer)));
            time.jobs().whenEnded(() -> outgoing.add(reply));
        });
    }

    /** Connections are not closed one by one: to a queue, a stop is the same as a crash. */
    @Override
    public void stop(Runnable whenDurable) {
        standby.stop(whenDurable);
    }

    @Override
    public void clockJumped(long byMillis) {
        schedule.clockJumped(byMillis);
    }

    @Override
    public long runRound(long nowMillis) {
        setTime(nowMillis);
        if (!standby.isStopping() && store.hasRoom()) {
            decide();
        }
        boolean hasRoom = seal();
        store.pages().trim();
        long checkpointDueAtMillis = standby.runRound(nowMillis);
        if (standby.isStopping() || !hasRoom || !store.pages().hasRoom()) {
            return journal.heldUntilMillis();
        }
        return time.scheduler().hasWork() || agenda.hasWork() || !errands.isEmpty()
                ? nowMillis
                : Math.min(journal.heldUntilMillis(), Math.min(schedule.nextDueAtMillis(), checkpointDueAtMillis));
    }

    private void setTime(long nowMillis) {
        schedule.setTime(nowMillis);
        journal.setTime(nowMillis);
    }

    private <T> Runnable replyTo(Function<Office, T> work, CompletableFuture<T> answer) {
        try {
            T result = work.apply(office);
            return () -> answer.complete(result);
        } catch (RuntimeException failure) {
            return refusalOf(failure, answer);
        }
    }

    private static Runnable refusalOf(RuntimeException failure, CompletableFuture<?> answer) {
        Refusal refusal = Faults.contain(failure);
        return () -> answer.completeExceptionally(refusal);
    }

    /** Timers, admin requests and tasks each get at least one turn a round, so that none can starve the others. */
    private void decide() {
        WorkBudget budget = time.budget();
        budget.beginRound();
        turns.resumeDeferred();
        schedule.runDue();
        turns.takeAll();
        if (!errands.isEmpty()) {
            runErrands();
        }
        inbox.retryHeld();
        for (boolean more = true; more && time.scheduler().hasWork(); more = !budget.isRoundOver()) {
            time.scheduler().runNextTurn();
            turns.takeAll();
        }
    }

    private void runErrands() {
        time.budget().beginTurn();
        do {
            time.jobs().separate();
            errands.removeFirst().run();
            time.jobs().separate();
            turns.takeAll();
        } while (!errands.isEmpty() && !time.budget().isTurnOver());
    }

    /**
     * Hands the round's facts and outputs to the journal, which sends the outputs once the facts are durable. Returns
     * whether the journal has room for more. If not, the engine's thread is woken when it has.
     */
    private boolean seal() {
        boolean hasRoom = journal.hasRoom();
        if (outgoing.isEmpty()) {
            journal.sealUnawaited();
        } else {
            journal.seal(outgoing.collect());
        }
        if (!hasRoom) {
            journal.seal(() -> store.workers().engine().execute(() -> {}));
        }
        return hasRoom;
    }
}
