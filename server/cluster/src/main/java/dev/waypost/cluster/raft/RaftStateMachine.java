package dev.waypost.cluster.raft;

import com.alipay.sofa.jraft.Closure;
import com.alipay.sofa.jraft.Iterator;
import com.alipay.sofa.jraft.Status;
import com.alipay.sofa.jraft.core.StateMachineAdapter;
import com.alipay.sofa.jraft.error.RaftException;
import com.alipay.sofa.jraft.storage.snapshot.SnapshotReader;
import com.alipay.sofa.jraft.storage.snapshot.SnapshotWriter;
import dev.waypost.cluster.log.JournalLog;
import java.io.IOException;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** SOFAJRaft's state machine. The entries are in the journal already, so it only tells the log what is committed. */
final class RaftStateMachine extends StateMachineAdapter {
    private final JournalLog log;
    private final VoteStorage votes;
    private final LongConsumer whenLeading;
    private final Consumer<Throwable> whenFailed;

    /** {@code whenLeading} gets the term once its first entry is committed, and 0 when this node leads no longer. */
    RaftStateMachine(JournalLog log, VoteStorage votes, LongConsumer whenLeading, Consumer<Throwable> whenFailed) {
        this.log = log;
        this.votes = votes;
        this.whenLeading = whenLeading;
        this.whenFailed = whenFailed;
    }

    @Override
    public void onApply(Iterator entries) {
        long index = 0;
        for (; entries.hasNext(); entries.next()) {
            index = entries.getIndex();
        }
        try {
            log.commit(index, votes.getTerm());
        } catch (RuntimeException failure) {
            // The library would report only its message.
            whenFailed.accept(failure);
        }
    }

    @Override
    public void onLeaderStart(long term) {
        whenLeading.accept(term);
    }

    @Override
    public void onLeaderStop(Status status) {
        whenLeading.accept(0);
    }

    @Override
    public void onSnapshotSave(SnapshotWriter writer, Closure done) {
        done.run(Status.OK());
    }

    @Override
    public boolean onSnapshotLoad(SnapshotReader reader) {
        return true;
    }

    @Override
    public void onError(RaftException failure) {
        whenFailed.accept(new IOException(
                "the replicated log has failed: " + failure.getStatus().getErrorMsg()));
    }
}
