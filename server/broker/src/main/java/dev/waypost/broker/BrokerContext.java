package dev.waypost.broker;

import dev.waypost.amqp.connection.AmqpBackend;
import dev.waypost.broker.cluster.Membership;
import dev.waypost.broker.cluster.ResourceAlarms;
import dev.waypost.engine.api.access.LoginVerifier;
import dev.waypost.engine.api.admin.AdminApi;
import dev.waypost.engine.api.budget.ClientBudgets;
import dev.waypost.engine.api.budget.WorkMemory;
import dev.waypost.engine.api.client.SplitBodyReader;
import dev.waypost.engine.api.client.Submission;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.history.History;
import dev.waypost.history.trace.BrokerAccess;
import dev.waypost.store.Store;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A running broker as the {@link HttpPlugin} sees it: its engine, store, history and settings. Usable from any thread.
 * Its futures all complete on one shared thread, so their callbacks must be quick or move to another thread.
 */
public final class BrokerContext {
    private final BrokerSettings settings;
    private final Membership membership;
    private final ClientBudgets budgets;
    private final EngineThread engineThread;
    private final Store store;
    private final ResourceAlarms alarms;
    private final IntSupplier featureLevel;
    private final Executor callbackExecutor;
    private final History history;
    private final LocalClients clients;

    BrokerContext(
            BrokerSettings settings,
            Membership membership,
            ClientBudgets budgets,
            EngineThread engineThread,
            Store store,
            ResourceAlarms alarms,
            IntSupplier featureLevel,
            BrokerThreads threads) {
        this.settings = settings;
        this.membership = membership;
        this.budgets = budgets;
        this.engineThread = engineThread;
        this.store = store;
        LoginVerifier loginVerifier =
                new LoginVerifier(threads.newPool("logins", 1), () -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime()));
        this.alarms = alarms;
        this.featureLevel = featureLevel;
        this.callbackExecutor = threads.newPool("callbacks", 1);
        this.clients = new LocalClients(
                new AmqpBackend(this::submit, SplitBodyReader.of(store), loginVerifier, budgets, Version.CURRENT),
                settings.amqp(),
                alarms,
                callbackExecutor);
        this.history = new History(
                store,
                new HistoryAccess(),
                threads.newPool("history", 1),
                threads.newPool("searches", 2),
                threads.newPool("jobs", 2));
    }

    /**
     * Runs work on the engine's thread, so it must be short, and throw nothing but a {@link Refusal}. The future
     * completes once all that the work did or saw is durable.
     */
    public <T> CompletableFuture<T> ask(Function<AdminApi, T> work) {
        CompletableFuture<T> durable = new CompletableFuture<>();
        CompletableFuture<T> answer = newPendingFuture();
        var unused = durable.whenCompleteAsync(
                (result, refusal) -> {
                    if (refusal == null) {
                        answer.complete(result);
                    } else {
                        answer.completeExceptionally(refusal);
                    }
                },
                callbackExecutor);
        engineThread.withEngine(engine -> engine.ask(work, durable));
        return answer;
    }

    /** For in-process connections that end with this broker. */
    public LocalClients clients() {
        return clients;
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

    public BrokerSettings settings() {
        return settings;
    }

    /** Most of the store may be used on the engine's thread only. */
    public Store store() {
        return store;
    }

    public ResourceAlarms resourceAlarms() {
        return alarms;
    }

    public int featureLevel() {
        return featureLevel.getAsInt();
    }

    /** False from when the broker stops, for whatever reason. */
    public boolean isRunning() {
        return !clients.pending.isStopped();
    }

    /** Runs the action once the broker has stopped, on the thread that stops it. */
    public void whenStopped(Runnable action) {
        var unused = newPendingFuture().whenComplete((never, stopped) -> action.run());
    }

    /** A copy of the future, which fails if the broker stops first. */
    public <T> CompletableFuture<T> failOnStop(CompletableFuture<T> work) {
        CompletableFuture<T> copy = newPendingFuture();
        var unused = work.whenComplete((result, failure) -> {
            if (failure == null) {
                copy.complete(result);
            } else {
                copy.completeExceptionally(failure);
            }
        });
        return copy;
    }

    private void submit(List<Submission> submissions) {
        engineThread.withEngine(engine -> submissions.forEach(engine::submit));
    }

    /** A future that fails if the broker stops before it is completed. */
    <T> CompletableFuture<T> newPendingFuture() {
        return clients.pending.create();
    }

    void markStopped() {
        clients.close();
    }

    /** The broker as history's threads, which may block, see it. */
    private final class HistoryAccess implements BrokerAccess {
        @Override
        public <T> T callEngine(Function<AdminApi, T> work) {
            try {
                return ask(work).join();
            } catch (CompletionException failure) {
                throw failure.getCause() instanceof Refusal refusal ? refusal : failure;
            }
        }

        @Override
        public WorkMemory memory() {
            return budgets.memory();
        }

        @Override
        public long nowMillis() {
            return System.currentTimeMillis();
        }

        @Override
        public @Nullable String blockedReason() {
            return alarms.blockedReason();
        }

        @Override
        public boolean isRunning() {
            return !clients.pending.isStopped();
        }
    }
}
