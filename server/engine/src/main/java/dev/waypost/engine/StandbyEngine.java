package dev.waypost.engine;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.waypost.engine.api.Engine;
import dev.waypost.engine.api.EngineLimits;
import dev.waypost.engine.api.RoundRunner;
import dev.waypost.engine.api.fact.FeatureLevels;
import dev.waypost.engine.api.link.PromotionOptions;
import dev.waypost.engine.feature.policy.PolicyFollower;
import dev.waypost.engine.queue.RunnableQueues;
import dev.waypost.store.Store;
import dev.waypost.store.checkpoint.Checkpointer;
import dev.waypost.store.journal.BatchSource;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Does all recovery, on a single broker too: it loads the checkpoint and replays the journal. It applies facts to the
 * durable state without making decisions. A follower stays a standby, applying its leader's facts and taking its own
 * checkpoints, until it becomes an {@link Engine}.
 */
public final class StandbyEngine implements RoundRunner {
    final Store store;
    final RunnableQueues runnableQueues = new RunnableQueues();
    final DurableState state;
    final PolicyFollower follower;
    private boolean stopping;
    private @Nullable Runnable whenStopped;

    /** Recovers the state that the store holds. */
    public StandbyEngine(Store store) {
        this(store, FeatureLevels.MAX);
    }

    /** Fails, now or when it follows, if the state's feature level is higher than the given one. */
    public StandbyEngine(Store store, int maxFeatureLevel) {
        this.store = store;
        this.state = new DurableState(store, runnableQueues);
        state.featureLevel.limitTo(maxFeatureLevel);
        store.replay(state::replay);
        state.recovered();
        this.follower = new PolicyFollower(
                state.appliedPolicies(), state.policies, state.topology, state.queues, state::replay);
        dropWokenQueues();
    }

    /**
     * Applies replicated batches, which must be whole atomic units and must already be in the journal's files.
     *
     * @return completes once there is room for more batches
     */
    public CompletableFuture<Void> applyBatches(BatchSource batches) {
        batches.forEach(batch -> {
            follower.readAll(batch.decoder());
            store.journal().skipTo(batch.end());
            store.pager().evictToBudget();
        });
        follower.reassignExchanges();
        dropWokenQueues();
        return store.pager().hasRoom() ? completedFuture(null) : store.pager().writesSoFar();
    }

    /**
     * Hands the state over to an engine that decides. The time that this takes does not grow with the state.
     *
     * @param nanoClock used only to measure how long a turn has taken
     */
    public Engine promote(
            PromotionOptions succession,
            EngineLimits limits,
            RandomGenerator random,
            LongSupplier nanoClock,
            long nowMillis) {
        return new LeaderEngine(this, succession, limits, random, nanoClock, nowMillis);
    }

    /** Callable from any thread, also after promotion. It keeps no other state on the heap. */
    public IntSupplier featureLevel() {
        return state.featureLevel::current;
    }

    public int shardCount() {
        return state.shards.count();
    }

    /** Whether another shard's state shows that this one's is from an earlier time, as after a partial restore. */
    public boolean isOlderThan(StandbyEngine other) {
        return state.isOlderThan(other.state, store.journal().endAddress());
    }

    /** What counts against {@code max-state-memory}, also after promotion. */
    public long stateBytes() {
        return state.memory.usedBytes();
    }

    /** A standby's round only drives checkpoints. */
    @Override
    public long runRound(long nowMillis) {
        Checkpointer checkpointer = store.checkpointer();
        if (stopping) {
            checkpointer.finishSnapshot();
            if (whenStopped != null && !checkpointer.isRunning()) {
                checkpointer.beginFinal(state::snapshot, whenStopped);
                whenStopped = null;
            }
            return Long.MAX_VALUE;
        }
        checkpointer.runRound(state::snapshot, nowMillis);
        return checkpointer.dueAtMillis(nowMillis);
    }

    @Override
    public void stop(Runnable whenDurable) {
        stopping = true;
        whenStopped = whenDurable;
    }

    /** A standby never runs its queues, and the run queue would keep a deleted queue from being collected. */
    private void dropWokenQueues() {
        while (runnableQueues.next() != null) {}
    }

    boolean isStopping() {
        return stopping;
    }
}
