package dev.waypost.engine;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.waypost.engine.queue.Agenda;
import dev.waypost.store.Store;
import dev.waypost.store.checkpoint.Checkpoints;
import dev.waypost.store.journal.Batch;
import dev.waypost.store.journal.FactReader;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Applies facts to the durable state without making decisions. Used for recovery, and on followers. A
 * follower stays a standby, applying its leader's facts and taking its own checkpoints, until it becomes an
 * {@link Engine}.
 */
public final class Standby implements Rounds {
    final Store store;
    final Agenda agenda = new Agenda();
    final State state;
    private boolean stopping;
    private @Nullable Runnable whenStopped;

    /** Recovers the state that the store holds. */
    public Standby(Store store) {
        this.store = store;
        this.state = new State(store, agenda);
        store.replay(state::replay);
    }

    /**
     * Applies replicated batches, which must be whole atomic units and must already be in the journal's files.
     *
     * @return completes once there is room for more batches
     */
    public CompletableFuture<Void> follow(List<Batch> batches) {
        FactReader reader = state::replay;
        for (Batch batch : batches) {
            reader.readAll(batch.decoder());
            store.journal().skipTo(batch.end());
            store.pages().trim();
        }
        // A standby never runs its queues, and the run queue would keep a deleted queue from being collected.
        while (agenda.next() != null) {}
        return store.pages().hasRoom() ? completedFuture(null) : store.pages().writesSoFar();
    }

    /** A standby's round only drives checkpoints. */
    @Override
    public long runRound(long nowMillis) {
        Checkpoints checkpoints = store.checkpoints();
        if (stopping) {
            checkpoints.hurry();
            if (whenStopped != null && !checkpoints.isRunning()) {
                checkpoints.beginLast(state::snapshot, whenStopped);
                whenStopped = null;
            }
            return Long.MAX_VALUE;
        }
        checkpoints.runRound(state::snapshot, nowMillis);
        return checkpoints.dueAtMillis(nowMillis);
    }

    @Override
    public void stop(Runnable whenDurable) {
        stopping = true;
        whenStopped = whenDurable;
    }

    boolean isStopping() {
        return stopping;
    }
}
