package dev.waypost.cluster.raft;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.cluster.peer.PeerCall;
import dev.waypost.cluster.peer.PeerLink;
import dev.waypost.store.codec.Encoder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.server.RaftConfiguration;
import org.apache.ratis.server.RaftServer;
import org.jspecify.annotations.Nullable;

/** Answers other nodes' requests to this node's Raft server, and learns from them who leads. */
final class RaftRpcHandler {
    private static final Duration MAX_IDLE = Duration.ofMinutes(1);

    /** Several heartbeats, so that a pause of this node's own does not cost it its clients. */
    private static final long LEADER_SILENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(2500);

    private final RaftServer server;
    private final RaftServer.Division division;
    private final FollowerAppender appender;
    private final Set<PeerLink> links = ConcurrentHashMap.newKeySet();
    private volatile @Nullable Contact latest;
    private volatile boolean closed;

    private record Contact(String leader, long atNanos, SyncState syncState) {}

    enum SyncState {
        /** Since it started, this node has never had all that the leader had committed. */
        CATCHING_UP,
        IN_SYNC,
        NEEDS_SNAPSHOT
    }

    RaftRpcHandler(RaftServer server, RaftServer.Division division) {
        this.server = server;
        this.division = division;
        this.appender = new FollowerAppender(server, division);
    }

    /** The leader, if it was heard from lately and this node is in that state with it. */
    @Nullable
    String leaderIf(SyncState state) {
        Contact contact = latest;
        return contact != null
                        && contact.syncState() == state
                        && System.nanoTime() - contact.atNanos() < LEADER_SILENCE_NANOS
                ? contact.leader()
                : null;
    }

    /** Blocks until the link ends. */
    void serve(PeerCall call) {
        try (PeerLink link = call.link()) {
            links.add(link);
            call.answer(new Encoder());
            while (!closed) {
                byte[] frame = link.receive(MAX_IDLE);
                try {
                    link.send(new byte[] {RaftRpc.DONE}, answer(call.from(), ByteBuffer.wrap(frame)));
                } catch (IOException | RuntimeException refused) {
                    link.send(new byte[] {RaftRpc.FAILED}, refused.toString().getBytes(UTF_8));
                }
            }
        } catch (IOException ended) {
            // The caller makes a new link when it needs one.
        } finally {
            links.remove(call.link());
        }
    }

    void close() {
        closed = true;
        links.forEach(PeerLink::close);
    }

    private byte[] answer(String from, ByteBuffer request) throws IOException {
        return switch (RaftRpc.of(request.get())) {
            case VOTE ->
                server.requestVote(RequestVoteRequestProto.parseFrom(request)).toByteArray();
            case APPEND ->
                append(from, AppendEntriesRequestProto.parseFrom(request)).toByteArray();
            case START_ELECTION ->
                server.startLeaderElection(StartLeaderElectionRequestProto.parseFrom(request))
                        .toByteArray();
            case COMMIT_INDEX -> answerCommitIndex(from, request.getLong(), request.getLong());
        };
    }

    private AppendEntriesReplyProto append(String from, AppendEntriesRequestProto request) throws IOException {
        AppendEntriesReplyProto reply = appender.append(request);
        if (reply.getResult() != AppendEntriesReplyProto.AppendResult.NOT_LEADER) {
            Contact former = latest;
            boolean hasAll = reply.getResult() == AppendEntriesReplyProto.AppendResult.SUCCESS
                    && reply.getNextIndex() > request.getLeaderCommit()
                    && (!request.getInitializing() || hasVote());
            boolean inSync = hasAll || (former != null && former.syncState() == SyncState.IN_SYNC);
            latest = new Contact(from, System.nanoTime(), inSync ? SyncState.IN_SYNC : SyncState.CATCHING_UP);
        }
        return reply;
    }

    /** A leader still marks a node as initializing for a while after it has been added. */
    private boolean hasVote() {
        RaftConfiguration members = division.getRaftConf();
        return members.getPreviousPeers().isEmpty() && members.getPeer(division.getId()) != null;
    }

    private byte[] answerCommitIndex(String from, long leaderTerm, long leastIndex) {
        // Read in this order, the term is no lower than the term in which the entry was committed.
        long committedIndex = division.getRaftLog().getLastCommittedIndex();
        long term = division.getInfo().getCurrentTerm();
        if (term <= leaderTerm) {
            SyncState syncState = committedIndex < leastIndex ? SyncState.NEEDS_SNAPSHOT : SyncState.CATCHING_UP;
            latest = new Contact(from, System.nanoTime(), syncState);
        }
        return ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(term)
                .putLong(committedIndex)
                .array();
    }
}
