package dev.waypost.broker;

import dev.waypost.broker.cluster.Membership;
import dev.waypost.engine.access.Logins;
import dev.waypost.engine.admin.Office;
import dev.waypost.engine.budget.ClientBudgets;
import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.client.Submission;
import dev.waypost.engine.refusal.ReplyCode;
import dev.waypost.history.History;
import dev.waypost.store.Store;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A running broker as the {@link Frontend} sees it: its engine, store, history and settings. Usable from any thread.
 * Its futures all complete on one shared thread, so their callbacks must be quick or move to another thread.
 */
public final class Backstage {
    private final BrokerSettings settings;
    private final InetSocketAddress amqpAddress;
    private final Membership membership;
    private final ClientBudgets budgets;
    private final EngineThread engineThread;
    private final Store store;
    private final Logins logins;
    private final DiskWatch diskWatch;
    private final Executor answers;
    private final History history;
    private final Set<CompletableFuture<?>> unanswered = ConcurrentHashMap.newKeySet();
    private volatile boolean ended;

    Backstage(
            BrokerSettings settings,
            InetSocketAddress amqpAddress,
            Membership membership,
            ClientBudgets budgets,
            EngineThread engineThread,
            Store store,
            DiskWatch diskWatch,
            Threads threads) {
        this.settings = settings;
        this.amqpAddress = amqpAddress;
        this.membership = membership;
        this.budgets = budgets;
        this.engineThread = engineThread;
        this.store = store;
        this.logins = new Logins(threads.newPool("logins", 1), () -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime()));
        this.diskWatch = diskWatch;
        this.answers = threads.newPool("answers", 1);
        this.history = new History(
                store,
                new BackstageDesk(this),
                threads.newPool("history", 1),
                threads.newPool("searches", 2),
                threads.newPool("jobs", 2));
    }

    /**
     * Runs work on the engine's thread, so it must be short, and throw nothing but a {@link Refusal}. The future
     * completes once all that the work did or saw is durable.
     */
    public <T> CompletableFuture<T> ask(Function<Office, T> work) {
        CompletableFuture<T> durable = new CompletableFuture<>();
        CompletableFuture<T> answer = promise();
        var unused = durable.whenCompleteAsync(
                (result, refusal) -> {
                    if (refusal == null) {
                        answer.complete(result);
                    } else {
                        answer.completeExceptionally(refusal);
                    }
                },
                answers);
        engineThread.withEngine(engine -> engine.ask(work, durable));
        return answer;
    }

    /** Opens an in-process connection with one channel. If the login is refused, the connection's first call fails. */
    public LocalConnection connect(Request.Connect login, Consumer<Event> news) {
        return new LocalConnection(this, login, news);
    }

    public History history() {
        return history;
    }

    public Membership membership() {
        return membership;
    }

    public ClientBudgets budgets() {
        return budgets;
    }

    public Logins logins() {
        return logins;
    }

    public BrokerSettings settings() {
        return settings;
    }

    /** The address that clients connect to, with the port that was picked. */
    public InetSocketAddress amqpAddress() {
        return amqpAddress;
    }

    /** Most of the store may be used on the engine's thread only. */
    public Store store() {
        return store;
    }

    /** Whether publishers are blocked for lack of disk. */
    public boolean hasDiskAlarm() {
        return diskWatch.isLow();
    }

    public long freeDiskBytes() {
        return diskWatch.freeBytes();
    }

    /** False from when the broker stops, for whatever reason. */
    public boolean isRunning() {
        return !ended;
    }

    /** Indexes the journal's new part. If no history is kept, each search indexes the little that there is itself. */
    void indexHistory() {
        if (settings.store().retention().sizeBytes() > 0) {
            history.index();
        }
    }

    void submit(List<Submission> submissions) {
        engineThread.withEngine(engine -> submissions.forEach(engine::submit));
    }

    Executor answers() {
        return answers;
    }

    /** A future that fails if the broker stops before it is completed. */
    @SuppressWarnings("CollectionUndefinedEquality") // Futures are told apart by identity.
    <T> CompletableFuture<T> promise() {
        CompletableFuture<T> promise = new CompletableFuture<>();
        unanswered.add(promise);
        var unused = promise.whenComplete((result, failure) -> unanswered.remove(promise));
        if (ended) {
            end();
        }
        return promise;
    }

    void end() {
        ended = true;
        unanswered.forEach(
                promise -> promise.completeExceptionally(ReplyCode.INTERNAL_ERROR.because("the broker has stopped")));
    }
}
