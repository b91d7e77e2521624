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
 * The durable state with no rules around it: recovery that need not end. A follower stays in it, applying the facts
 * that its leader decided and taking checkpoints of its own, until it becomes an {@link Engine}.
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
     * Applies whole units that are in the journal's files already.
     *
     * @return done once there is room for more
     */
    public CompletableFuture<Void> follow(List<Batch> batches) {
        FactReader reader = state::replay;
        for (Batch batch : batches) {
            reader.readAll(batch.decoder());
            store.journal().skipTo(batch.end());
            store.pages().trim();
        }
        // Nothing takes turns here, and a deleted queue would be kept for its turn.
        while (agenda.next() != null) {}
        return store.pages().hasRoom() ? completedFuture(null) : store.pages().writesSoFar();
    }

    /** All that a round does here is see to checkpoints. */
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
