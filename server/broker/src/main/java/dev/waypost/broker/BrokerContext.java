package dev.waypost.broker;

import dev.waypost.amqp.connection.AmqpBackend;
import dev.waypost.broker.cluster.Membership;
import dev.waypost.broker.cluster.ResourceAlarms;
import dev.waypost.engine.api.Engine;
import dev.waypost.engine.api.access.LoginVerifier;
import dev.waypost.engine.api.admin.AdminApi;
import dev.waypost.engine.api.budget.ClientBudgets;
import dev.waypost.engine.api.budget.WorkMemory;
import dev.waypost.engine.api.client.SplitBodyReader;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.engine.multiplex.ShardRouter;
import dev.waypost.history.History;
import dev.waypost.history.trace.BrokerAccess;
import dev.waypost.store.Store;
import dev.waypost.store.segment.Extent;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A running broker as the {@link HttpPlugin} sees it: its engines, stores, history and settings. Usable from any
 * thread. Its futures all complete on one shared thread, so their callbacks must be quick or move to another thread.
 */
public final class BrokerContext {
    private final BrokerSettings settings;
    private final Membership membership;
    private final ClientBudgets budgets;
    private final LocalShards shards;
    private final ShardRouter router;
    private final ShardGrowth growth;
    private final ResourceAlarms alarms;
    private final IntSupplier featureLevel;
    private final Executor callbackExecutor;
    private final History history;
    private final LocalClients clients;

    BrokerContext(
            BrokerSettings settings,
            Membership membership,
            ClientBudgets budgets,
            LocalShards shards,
            ShardRouter router,
            ShardGrowth growth,
            ResourceAlarms alarms,
            BrokerThreads threads) {
        this.settings = settings;
        this.membership = membership;
        this.budgets = budgets;
        this.shards = shards;
        this.router = router;
        this.growth = growth;
        LoginVerifier loginVerifier =
                new LoginVerifier(threads.newPool("logins", 1), () -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime()));
        this.alarms = alarms;
        this.featureLevel = shards.get(Shards.METADATA).standby().featureLevel();
        this.callbackExecutor = threads.newPool("callbacks", 1);
        this.clients = new LocalClients(
                new AmqpBackend(router::submit, this::readParts, loginVerifier, budgets, Version.CURRENT),
                settings.amqp(),
                alarms,
                callbackExecutor);
        this.history = new History(
                new HistoryAccess(),
                threads.newPool("history", 1),
                threads.newPool("searches", 2),
                threads.newPool("jobs", 2));
    }

    /**
     * Runs work on the engine thread of the shard that has the metadata, so it must be short, and throw nothing but a
     * {@link Refusal}. The future completes once all that the work did or saw is durable.
     */
    public <T> CompletableFuture<T> ask(Function<AdminApi, T> work) {
        return ask(Shards.METADATA, work);
    }

    /** The same on any shard, once that has the metadata that clients have seen. */
    public <T> CompletableFuture<T> ask(int shard, Function<AdminApi, T> work) {
        return ask(shard, (engine, admin) -> work.apply(admin));
    }

    <T> CompletableFuture<T> ask(int shard, BiFunction<Engine, AdminApi, T> work) {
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
        long version = router.metadataVersion();
        shards.get(shard)
                .thread
                .withEngine(engine ->
                        engine.afterMetadata(version, () -> engine.ask(admin -> work.apply(engine, admin), durable)));
        return answer;
    }

    public int shardCount() {
        return router.shardCount();
    }

    /** Adds shards until there are this many. The future fails with a {@link Refusal} that says why not. */
    public CompletableFuture<Integer> growTo(int shardCount) {
        return failOnStop(growth.startUpTo(shardCount))
                .thenCompose(started -> ask(admin -> {
                    admin.shards().growTo(shardCount);
                    return shardCount;
                }));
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

    /** One for each shard. Most of a store may be used on its engine's thread only. */
    public List<Store> stores() {
        return shards.all().stream().map(shard -> shard.store).toList();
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

    private void readParts(List<Extent> parts, Consumer<List<byte[]>> then) {
        SplitBodyReader.of(shards.get(Shards.ofAddress(parts.get(0).address())).store)
                .read(parts, then);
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
        public List<Store> stores() {
            return BrokerContext.this.stores().subList(0, shardCount());
        }

        @Override
        public <T> T callShard(int shard, Function<AdminApi, T> work) {
            try {
                return ask(shard, work).join();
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
