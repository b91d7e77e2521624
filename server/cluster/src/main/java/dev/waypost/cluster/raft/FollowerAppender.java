package dev.waypost.cluster.raft;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.alipay.sofa.jraft.entity.RaftOutter.EntryMeta;
import com.alipay.sofa.jraft.entity.RaftOutter.SnapshotMeta;
import com.alipay.sofa.jraft.error.RaftError;
import com.alipay.sofa.jraft.rpc.RaftServerService;
import com.alipay.sofa.jraft.rpc.RpcRequests.AppendEntriesRequest;
import com.alipay.sofa.jraft.rpc.RpcRequests.AppendEntriesResponse;
import com.alipay.sofa.jraft.rpc.RpcRequests.InstallSnapshotRequest;
import com.alipay.sofa.jraft.rpc.RpcRequests.InstallSnapshotResponse;
import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import dev.waypost.cluster.log.JournalLog;
import dev.waypost.cluster.log.Members;
import dev.waypost.cluster.peer.PeerAddresses;
import java.util.List;
import java.util.function.Consumer;

/** Passes a leader's entries and heartbeats to SOFAJRaft, and notes how far this node has caught up. Thread-safe. */
final class FollowerAppender {
    private static final long SNAPSHOT_NOTICE_NANOS = SECONDS.toNanos(1);

    private final String self;
    private final RaftServerService server;
    private final JournalLog log;
    private final JournalLogStorage storage;
    private final VoteStorage votes;
    private final LeaderWatch watch;
    private final PeerAddresses addresses;
    private final Runnable whenChanged;

    private volatile boolean hasCaughtUp;
    private volatile long acceptedTerm;
    private volatile long allStoredIndex;
    private volatile long snapshotWantedAtNanos = System.nanoTime() - SNAPSHOT_NOTICE_NANOS;

    FollowerAppender(
            String self,
            RaftServerService server,
            JournalLog log,
            JournalLogStorage storage,
            VoteStorage votes,
            LeaderWatch watch,
            PeerAddresses addresses,
            Runnable whenChanged) {
        this.self = self;
        this.server = server;
        this.log = log;
        this.storage = storage;
        this.votes = votes;
        this.watch = watch;
        this.addresses = addresses;
        this.whenChanged = whenChanged;
    }

    /** Whether, since it started, this node has had a vote and all that its leader had committed. */
    boolean hasCaughtUp() {
        return hasCaughtUp && !needsSnapshot();
    }

    boolean needsSnapshot() {
        return System.nanoTime() - snapshotWantedAtNanos < SNAPSHOT_NOTICE_NANOS;
    }

    /** The term of the last entry that was taken from a leader, which may not be stored yet. */
    long acceptedTerm() {
        return acceptedTerm;
    }

    /** The last entry that every member has, as the leader last said. */
    long allStoredIndex() {
        return allStoredIndex;
    }

    void append(String from, RaftFrame frame, Consumer<Message> reply) {
        AppendEntriesRequest sent = (AppendEntriesRequest) frame.message();
        AppendEntriesRequest request = withoutCommitted(sent, frame.data());
        watch.onHeard(from, request.getTerm());
        if (request.getTerm() >= votes.getTerm()) {
            frame.addresses().forEach(addresses::learn);
            allStoredIndex = frame.allStoredIndex();
        }
        int offset = 0;
        for (EntryMeta entry : request.getEntriesList()) {
            if (entry.getDataLen() == 1) {
                if (request.getData().byteAt(offset) == OldEntryReader.DAMAGED) {
                    wantSnapshot();
                }
                reply.accept(RaftRpc.error(RaftError.EAGAIN, "the leader could not read an entry"));
                return;
            }
            offset += (int) entry.getDataLen();
        }
        Message answer = server.handleAppendEntriesRequest(
                request, RaftMessages.closure(later -> reply.accept(unlessFailed(later))));
        if (answer == null) {
            acceptedTerm = Math.max(
                    acceptedTerm,
                    request.getEntries(request.getEntriesCount() - 1).getTerm());
        }
        boolean isAccepted = answer == null || (answer instanceof AppendEntriesResponse taken && taken.getSuccess());
        if (!hasCaughtUp
                && isAccepted
                && request.getPrevLogIndex() + request.getEntriesCount() >= request.getCommittedIndex()
                && hasVote()) {
            hasCaughtUp = true;
            whenChanged.run();
        }
        if (answer != null) {
            reply.accept(unlessFailed(answer));
        }
    }

    /** The library acknowledges entries that arrive again as soon as their first write has ended, even if it failed. */
    private Message unlessFailed(Message answer) {
        return storage.hasFailed() ? RaftRpc.error(RaftError.EIO, "its log cannot be written") : answer;
    }

    private boolean hasVote() {
        Members members = log.members();
        return !members.areChanging() && members.include(self);
    }

    /**
     * Committed entries are the same on every node. This node may have purged them, or have got them in a snapshot, and
     * the library would then take them for a mismatch.
     */
    private AppendEntriesRequest withoutCommitted(AppendEntriesRequest request, ByteString data) {
        JournalLog.Committed committed = log.committed();
        AppendEntriesRequest.Builder rest = request.toBuilder();
        long known = Math.min(committed.index() - request.getPrevLogIndex(), request.getEntriesCount());
        if (committed.index() <= request.getPrevLogIndex()) {
            return rest.setData(data).build();
        }
        List<EntryMeta> entries = request.getEntriesList();
        long knownBytes =
                entries.stream().limit(known).mapToLong(EntryMeta::getDataLen).sum();
        return rest.setPrevLogIndex(committed.index())
                .setPrevLogTerm(committed.term())
                .clearEntries()
                .addAllEntries(entries.subList((int) known, entries.size()))
                .setData(data.substring((int) knownBytes))
                .build();
    }

    /** No snapshot comes with the request. The leader repeats it until this node has fetched one. */
    Message checkSnapshot(String from, InstallSnapshotRequest request) {
        watch.onHeard(from, request.getTerm());
        SnapshotMeta needed = request.getMeta();
        boolean isCurrent = request.getTerm() >= votes.getTerm();
        boolean hasIt = log.reaches(needed.getLastIncludedTerm(), needed.getLastIncludedIndex());
        if (isCurrent && !hasIt) {
            wantSnapshot();
        }
        return InstallSnapshotResponse.newBuilder()
                .setTerm(votes.getTerm())
                .setSuccess(isCurrent && hasIt)
                .build();
    }

    private void wantSnapshot() {
        snapshotWantedAtNanos = System.nanoTime();
        whenChanged.run();
    }
}
