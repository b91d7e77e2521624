package dev.waypost.cluster.raft;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.waypost.broker.cluster.NodeAddress;
import dev.waypost.cluster.peer.LinkPurpose;
import dev.waypost.cluster.peer.PeerAddresses;
import dev.waypost.cluster.peer.PeerConnector;
import dev.waypost.cluster.peer.PeerLink;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotResult;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionReplyProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.rpc.RpcFactory;
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerRpc;
import org.apache.ratis.server.ServerFactory;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.leader.LogAppender;
import org.jspecify.annotations.Nullable;

/**
 * Carries Ratis's requests over the cluster's own links, in place of gRPC. So a node has one port and one way to prove
 * itself, and names are looked up anew for each connection.
 */
final class RaftTransport implements RaftServerRpc, ServerFactory {
    private static final Duration PAUSE_WHILE_BEHIND = Duration.ofMillis(200);
    private static final String KEY = RaftTransport.class.getName();

    private final PeerConnector connector;
    private final Map<String, ConcurrentLinkedQueue<PeerLink>> idleLinks = new ConcurrentHashMap<>();
    private final Map<String, LogAppender> appenders = new ConcurrentHashMap<>();
    private final Map<String, PeerLink> latestLinks = new ConcurrentHashMap<>();
    private volatile boolean closed;

    /** Public, since Ratis instantiates it by its class name. */
    public static final class Type implements RpcType {
        @Override
        public String name() {
            return Type.class.getName();
        }

        @Override
        public RpcFactory newFactory(Parameters parameters) {
            return parameters.getNonNull(KEY, RaftTransport.class);
        }
    }

    RaftTransport(PeerConnector connector) {
        this.connector = connector;
    }

    Parameters asParameters() {
        Parameters parameters = new Parameters();
        parameters.put(KEY, this, RaftTransport.class);
        return parameters;
    }

    /** What this node knew of a follower when it last led. */
    @Nullable
    FollowerInfo follower(String name) {
        LogAppender appender = appenders.get(name);
        return appender == null ? null : appender.getFollower();
    }

    /** False as soon as a node's process has ended, long before its silence would show that. */
    boolean isConnectedTo(String name) {
        PeerLink link = latestLinks.get(name);
        return link != null && link.isOpen();
    }

    @Override
    public RequestVoteReplyProto requestVote(RequestVoteRequestProto request) throws IOException {
        return RequestVoteReplyProto.parseFrom(call(request.getServerRequest(), RaftRpc.VOTE, request.toByteArray()));
    }

    @Override
    public AppendEntriesReplyProto appendEntries(AppendEntriesRequestProto request) throws IOException {
        return AppendEntriesReplyProto.parseFrom(
                call(request.getServerRequest(), RaftRpc.APPEND, request.toByteArray()));
    }

    @Override
    public StartLeaderElectionReplyProto startLeaderElection(StartLeaderElectionRequestProto request)
            throws IOException {
        return StartLeaderElectionReplyProto.parseFrom(
                call(request.getServerRequest(), RaftRpc.START_ELECTION, request.toByteArray()));
    }

    /**
     * Sends no snapshot: a follower that is behind fetches one by itself. This asks for the follower's commit index,
     * until the log can continue from there. Whatever the follower knows to be committed, the leader of its term has
     * too.
     */
    @Override
    public InstallSnapshotReplyProto installSnapshot(InstallSnapshotRequestProto request) throws IOException {
        RaftRpcRequestProto header = request.getServerRequest();
        LogAppender appender = requireNonNull(appenders.get(header.getReplyId().toStringUtf8()));
        long leastIndex = lowestResumableIndex(appender);
        InstallSnapshotResult result = InstallSnapshotResult.IN_PROGRESS;
        try {
            byte[] question = ByteBuffer.allocate(2 * Long.BYTES)
                    .putLong(request.getLeaderTerm())
                    .putLong(leastIndex)
                    .array();
            ByteBuffer answer = call(header, RaftRpc.COMMIT_INDEX, question);
            long term = answer.getLong();
            long committedIndex = answer.getLong();
            if (term > request.getLeaderTerm()) {
                result = InstallSnapshotResult.NOT_LEADER;
            } else if (committedIndex >= leastIndex
                    && appender.getServer().getInfo().getCurrentTerm() == request.getLeaderTerm()) {
                appender.getFollower().setSnapshotIndex(committedIndex);
                result = InstallSnapshotResult.ALREADY_INSTALLED;
            }
            return InstallSnapshotReplyProto.newBuilder()
                    .setTerm(term)
                    .setResult(result)
                    .build();
        } finally {
            if (result == InstallSnapshotResult.IN_PROGRESS) {
                // Ratis would ask again at once.
                LockSupport.parkNanos(PAUSE_WHILE_BEHIND.toNanos());
            }
        }
    }

    @Override
    public LogAppender newLogAppender(RaftServer.Division server, LeaderState state, FollowerInfo follower) {
        LogAppender appender = LogAppender.newLogAppenderDefault(server, state, follower);
        appenders.put(follower.getId().toString(), appender);
        return appender;
    }

    @Override
    public void addRaftPeers(Collection<RaftPeer> peers) {
        PeerAddresses addresses = connector.addresses();
        peers.forEach(peer -> addresses.learn(peer.getId().toString(), NodeAddress.parse(peer.getAddress())));
    }

    @Override
    public RaftServerRpc newRaftServerRpc(RaftServer server) {
        return this;
    }

    @Override
    public RpcType getRpcType() {
        return new Type();
    }

    /** Ratis uses it only for display. */
    @Override
    public InetSocketAddress getInetSocketAddress() {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    }

    @Override
    public void start() {}

    /** Nothing to do: a link is closed where its failure is caught. */
    @Override
    public void handleException(RaftPeerId peer, Exception failure, boolean reconnect) {}

    @Override
    public void close() {
        closed = true;
        idleLinks.values().forEach(links -> links.forEach(PeerLink::close));
    }

    /** An entry is sent with the term of the one before it, which is in the log or is the mark's. */
    private static long lowestResumableIndex(LogAppender appender) {
        long first = appender.getRaftLog().getStartIndex();
        return appender.getPrevious(first) == null ? first : first - 1;
    }

    private ByteBuffer call(RaftRpcRequestProto header, RaftRpc rpc, byte[] request) throws IOException {
        String peer = header.getReplyId().toStringUtf8();
        byte[] reply;
        try {
            reply = exchange(peer, rpc, request);
        } catch (InterruptedIOException stopping) {
            throw stopping;
        } catch (IOException failure) {
            NodeAddress address = connector.addresses().find(peer);
            connector.warnings().warn("cannot reach %s at %s: %s".formatted(peer, address, failure.getMessage()));
            throw failure;
        }
        ByteBuffer content = ByteBuffer.wrap(reply);
        if (content.get() != RaftRpc.DONE) {
            throw new IOException(peer + " answers: " + UTF_8.decode(content));
        }
        return content;
    }

    private byte[] exchange(String peer, RaftRpc rpc, byte[] request) throws IOException {
        var idle = idleLinks.computeIfAbsent(peer, unused -> new ConcurrentLinkedQueue<>());
        PeerLink link = idle.poll();
        while (link != null && !link.isOpen()) {
            link = idle.poll();
        }
        if (link == null) {
            link = connector.call(peer, LinkPurpose.RAFT).link();
        }
        latestLinks.put(peer, link);
        try {
            link.send(new byte[] {rpc.code}, request);
            byte[] reply = link.receive(PeerConnector.TIMEOUT);
            idle.add(link);
            return reply;
        } catch (IOException failure) {
            // The idle links to this peer have probably failed too.
            link.close();
            idle.forEach(PeerLink::close);
            throw failure;
        } finally {
            if (closed) {
                link.close();
            }
        }
    }
}
