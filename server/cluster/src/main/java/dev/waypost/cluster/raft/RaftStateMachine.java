package dev.waypost.cluster.raft;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.waypost.broker.cluster.NodeAddress;
import dev.waypost.cluster.log.BatchAssembler;
import dev.waypost.cluster.log.Proposal;
import dev.waypost.cluster.log.ReplicatedBatch;
import dev.waypost.cluster.log.SnapshotMark;
import java.io.IOException;
import java.nio.file.Path;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftConfigurationProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.FileInfo;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.statemachine.impl.SingleFileSnapshotInfo;
import org.jspecify.annotations.Nullable;

/** Ratis's state machine: assembles committed entries into batches, and passes those to the listener. */
final class RaftStateMachine extends BaseStateMachine {
    private static final CompletableFuture<Message> NO_ANSWER = completedFuture(Message.EMPTY);

    private final BatchAssembler assembler;
    private final Raft.Listener listener;
    private final Path placeholderFile;

    /** Null while the members are changing. */
    private @Nullable SortedMap<String, NodeAddress> members;

    private boolean hasStopped;
    private volatile long epoch;
    private volatile SnapshotMark applied;
    private volatile @Nullable SnapshotInfo saved;

    /** Resumes after a mark. Ratis wants a snapshot to have a file: it gets a placeholder, which is never sent. */
    RaftStateMachine(SnapshotMark mark, Path placeholderFile, Raft.Listener listener) {
        this.assembler = new BatchAssembler(mark.point());
        this.listener = listener;
        this.placeholderFile = placeholderFile;
        this.members = mark.members();
        this.epoch = assembler.epoch();
        this.applied = mark;
        if (mark.index() >= 0) {
            setLastAppliedTermIndex(TermIndex.valueOf(mark.term(), mark.index()));
            markIsSaved(mark);
        }
    }

    long epoch() {
        return epoch;
    }

    /** The latest entry after which a node could resume. */
    SnapshotMark applied() {
        return applied;
    }

    void markIsSaved(SnapshotMark mark) {
        saved = new SingleFileSnapshotInfo(new FileInfo(placeholderFile, null), mark.term(), mark.index());
    }

    @Override
    public @Nullable SnapshotInfo getLatestSnapshot() {
        return saved;
    }

    @Override
    public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
        LogEntryProto entry = transaction.getLogEntry();
        try {
            if (!hasStopped) {
                ReplicatedBatch replicated = assembler.add(entry.getIndex(), proposalOf(entry));
                epoch = assembler.epoch();
                hasStopped = replicated != null && !listener.commit(replicated);
            }
        } catch (RuntimeException failure) {
            // Ratis would only log it.
            hasStopped = true;
            listener.fail(failure);
        }
        notifyTermIndexUpdated(entry.getTerm(), entry.getIndex());
        return NO_ANSWER;
    }

    @Override
    public void notifyConfigurationChanged(long term, long index, RaftConfigurationProto configuration) {
        SortedMap<String, NodeAddress> peers = new TreeMap<>();
        for (var peer : configuration.getPeersList()) {
            peers.put(peer.getId().toStringUtf8(), NodeAddress.parse(peer.getAddress()));
        }
        members = configuration.getOldPeersCount() > 0 ? null : peers;
    }

    @Override
    public void notifyTermIndexUpdated(long term, long index) {
        updateLastAppliedTermIndex(term, index);
        BatchAssembler.ResumePoint point = assembler.point();
        if (!hasStopped && point != null && members != null) {
            applied = new SnapshotMark(term, index, point, members);
        }
    }

    @Override
    public void notifyLogFailed(Throwable cause, @Nullable LogEntryProto entry) {
        listener.fail(new IOException("cannot write the replicated log: " + cause.getMessage(), cause));
    }

    static Proposal proposalOf(LogEntryProto entry) {
        return Proposal.read(entry.getStateMachineLogEntry().getLogData().asReadOnlyByteBuffer());
    }
}
