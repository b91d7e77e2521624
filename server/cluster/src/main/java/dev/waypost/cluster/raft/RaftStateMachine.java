package dev.waypost.cluster.raft;

import com.alipay.sofa.jraft.Closure;
import com.alipay.sofa.jraft.Iterator;
import com.alipay.sofa.jraft.Node;
import com.alipay.sofa.jraft.Status;
import com.alipay.sofa.jraft.core.StateMachineAdapter;
import com.alipay.sofa.jraft.error.RaftException;
import com.alipay.sofa.jraft.storage.snapshot.SnapshotReader;
import com.alipay.sofa.jraft.storage.snapshot.SnapshotWriter;
import dev.waypost.cluster.log.JournalLog;
import java.io.IOException;
import java.util.function.Consumer;

/** SOFAJRaft's state machine. The entries are in the journal already, so it only tells the log what is committed. */
final class RaftStateMachine extends StateMachineAdapter {
    private final JournalLog log;
    private final VoteStorage votes;
    private final Node node;
    private final LeaderRole role;
    private final Consumer<Throwable> whenFailed;

    RaftStateMachine(JournalLog log, VoteStorage votes, Node node, LeaderRole role, Consumer<Throwable> whenFailed) {
        this.log = log;
        this.votes = votes;
        this.node = node;
        this.role = role;
        this.whenFailed = whenFailed;
    }

    /** The library applies no entry that names the members, so their commits have to be asked for. Any thread may. */
    void catchUp() {
        if (node.getNodeState().isActive()) {
            long index = node.getLastCommittedIndex();
            log.commit(index, votes.getTerm());
        }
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
        catchUp();
        role.onStarted(term);
    }

    @Override
    public void onLeaderStop(Status status) {
        role.onStopped();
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
