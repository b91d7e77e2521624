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
import com.alipay.sofa.jraft.rpc.RpcRequests.RequestVoteRequest;
import com.alipay.sofa.jraft.rpc.RpcRequests.TimeoutNowRequest;
import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import dev.waypost.cluster.log.JournalLog;
import dev.waypost.cluster.peer.PeerAddresses;
import dev.waypost.cluster.peer.PeerCall;
import dev.waypost.cluster.peer.PeerLink;
import dev.waypost.store.codec.Encoder;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Answers the requests of other nodes. Entries and heartbeats are handled on the link's thread, since the library only
 * queues them for its log's thread. What waits for the disk goes to the {@link ElectionThread}.
 */
final class RaftRpcHandler {
    private static final long SNAPSHOT_NOTICE_NANOS = SECONDS.toNanos(1);

    private final RaftServerService server;
    private final JournalLog log;
    private final VoteStorage votes;
    private final LeaderWatch watch;
    private final ElectionThread electionThread;
    private final PeerAddresses addresses;
    private final Host host;
    private final Map<String, PeerLink> links = new ConcurrentHashMap<>();

    private volatile boolean hasCaughtUp;
    private volatile long acceptedTerm;
    private volatile long sharedIndex;
    private volatile long snapshotWantedAtNanos = System.nanoTime() - SNAPSHOT_NOTICE_NANOS;
    private volatile boolean isClosed;

    interface Host {
        /** Whether this node's broker could be promoted at once. */
        boolean isReady();

        boolean isMember();

        /** Whether this node leads, in that term or a later one, and the other node is no member. */
        boolean hasRemoved(String node, long term);

        void onChange();
    }

    RaftRpcHandler(
            RaftServerService server,
            JournalLog log,
            VoteStorage votes,
            LeaderWatch watch,
            ElectionThread electionThread,
            PeerAddresses addresses,
            Host host) {
        this.server = server;
        this.log = log;
        this.votes = votes;
        this.watch = watch;
        this.electionThread = electionThread;
        this.addresses = addresses;
        this.host = host;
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
    long sharedIndex() {
        return sharedIndex;
    }

    void serve(PeerCall call) {
        String from = call.from();
        PeerLink link = call.link();
        PeerLink former = links.put(from, link);
        if (former != null) {
            former.close();
        }
        if (isClosed) {
            call.refuse("it is stopping");
            return;
        }
        call.answer(new Encoder());
        link.receiveWith(new RaftFrame.Reader() {
            @Override
            void onFrame(RaftFrame request) {
                handle(
                        from,
                        request,
                        answer -> new RaftFrame(RaftRpc.of(answer), request.id(), answer, host.isReady() ? 1 : 0)
                                .sendOver(link));
            }

            @Override
            public void onClosed(IOException cause) {
                if (links.remove(from, link) && !isClosed) {
                    watch.onLinkClosed(from);
                }
            }
        });
    }

    void close() {
        isClosed = true;
        links.values().forEach(PeerLink::close);
    }

    private void handle(String from, RaftFrame frame, Consumer<Message> reply) {
        Message request = frame.message();
        switch (frame.rpc()) {
            case APPEND -> append(from, frame, reply);
            case SNAPSHOT -> reply.accept(checkSnapshot(from, (InstallSnapshotRequest) request));
            case VOTE -> electionThread.execute(() -> reply.accept(vote((RequestVoteRequest) request)));
            case START_ELECTION ->
                electionThread.execute(() -> replyIfDone(
                        server.handleTimeoutNowRequest((TimeoutNowRequest) request, RaftMessages.closure(reply)),
                        reply));
            case LEADERLESS -> reply.accept(takeReport(from, (RequestVoteRequest) request));
            case RESIGN -> {
                watch.onResigned(from, ((TimeoutNowRequest) request).getTerm());
                reply.accept(RaftMessages.verdict(votes.getTerm(), true));
            }
            default -> throw new IllegalArgumentException(frame.rpc() + " is no request");
        }
    }

    private void append(String from, RaftFrame frame, Consumer<Message> reply) {
        AppendEntriesRequest sent = (AppendEntriesRequest) frame.message();
        AppendEntriesRequest request = withoutCommitted(sent, frame.data());
        watch.onHeard(from, request.getTerm());
        if (request.getTerm() >= votes.getTerm()) {
            frame.addresses().forEach(addresses::learn);
            sharedIndex = frame.note();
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
        Message answer = server.handleAppendEntriesRequest(request, RaftMessages.closure(reply));
        if (answer == null) {
            acceptedTerm = Math.max(
                    acceptedTerm,
                    request.getEntries(request.getEntriesCount() - 1).getTerm());
        }
        boolean isAccepted = answer == null || (answer instanceof AppendEntriesResponse taken && taken.getSuccess());
        if (!hasCaughtUp
                && isAccepted
                && request.getPrevLogIndex() + request.getEntriesCount() >= request.getCommittedIndex()
                && host.isMember()) {
            hasCaughtUp = true;
            host.onChange();
        }
        replyIfDone(answer, reply);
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
    private Message checkSnapshot(String from, InstallSnapshotRequest request) {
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
        host.onChange();
    }

    private Message vote(RequestVoteRequest request) {
        if (request.getPreVote()) {
            return server.handlePreVoteRequest(request);
        }
        Message answer = server.handleRequestVoteRequest(request);
        votes.sync();
        return answer;
    }

    private Message takeReport(String from, RequestVoteRequest report) {
        watch.onReport(
                new LeaderWatch.Report(from, report.getTerm(), report.getLastLogTerm(), report.getLastLogIndex()));
        return RaftMessages.verdict(votes.getTerm(), !host.hasRemoved(from, report.getTerm()));
    }

    private static void replyIfDone(@Nullable Message answer, Consumer<Message> reply) {
        if (answer != null) {
            reply.accept(answer);
        }
    }
}
