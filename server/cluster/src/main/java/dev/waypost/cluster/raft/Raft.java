package dev.waypost.cluster.raft;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.waypost.broker.cluster.NodeAddress;
import dev.waypost.cluster.log.Proposal;
import dev.waypost.cluster.log.ReplicatedBatch;
import dev.waypost.cluster.log.SnapshotMark;
import dev.waypost.cluster.peer.PeerCall;
import dev.waypost.cluster.peer.PeerConnector;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientAsynchronousProtocol;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLog;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;
import org.apache.ratis.util.AwaitToRun;
import org.jspecify.annotations.Nullable;

/** This node's Raft server: a thread-safe wrapper around Apache Ratis. */
public final class Raft implements AutoCloseable {
    /** Half of what Ratis sends to a follower at once. */
    public static final int MAX_PIECE_BYTES = RatisSettings.MAX_REQUEST.getSizeInt() / 2;

    /** The log is purged a whole file at a time, and Ratis rolls a file only at this size. */
    public static final int FILE_BYTES = 8 << 20;

    private static final long UNREACHABLE_AFTER_MILLIS = 3000;
    private static final long TRANSFER_TIMEOUT_MILLIS = 3000;

    private final RaftPeerId self;
    private final RaftGroupId group;
    private final RaftStateMachine stateMachine;
    private final RaftTransport transport;
    private final RaftServer server;
    private final RaftServer.Division division;
    private final RaftRpcHandler rpcHandler;
    private final ClientId client = ClientId.randomId();
    private final AtomicLong calls = new AtomicLong();

    public interface Listener {
        /** Called in the log's order, and may block. Returns false if the node is stopping, and has not stored it. */
        boolean commit(ReplicatedBatch replicated);

        void fail(Throwable cause);
    }

    /** Starts the server, which resumes after a mark. The placeholder is any small file that does not change. */
    public Raft(
            String name,
            RaftFolder folder,
            SnapshotMark mark,
            Path placeholderFile,
            PeerConnector connector,
            Listener listener)
            throws IOException {
        folder.repair();
        self = RaftPeerId.valueOf(name);
        group = RaftGroupId.valueOf(folder.cluster());
        stateMachine = new RaftStateMachine(mark, placeholderFile, listener);
        transport = new RaftTransport(connector);
        mark.members().forEach(connector.addresses()::learn);
        // The members in the log, if it has any, replace these. A node that is being added starts with none.
        List<RaftPeer> members = mark.members().containsKey(name) ? peersOf(mark.members()) : List.of();
        server = RaftServer.newBuilder()
                .setServerId(self)
                .setGroup(RaftGroup.valueOf(group, members))
                .setOption(RaftStorage.StartupOption.RECOVER)
                .setStateMachine(stateMachine)
                .setProperties(RatisSettings.properties(folder.parent()))
                .setParameters(transport.asParameters())
                .build();
        try {
            server.start();
            division = server.getDivision(group);
        } catch (IOException | RuntimeException failed) {
            server.close();
            throw new IOException(
                    "cannot open the replicated log in %s: %s".formatted(folder.parent(), rootOf(failed)), failed);
        }
        rpcHandler = new RaftRpcHandler(server, division);
    }

    /** Blocks until the link ends. */
    public void serve(PeerCall call) {
        rpcHandler.serve(call);
    }

    /** False once Ratis has shut down, as it does when this node has been removed. */
    public boolean isRunning() {
        return !division.getInfo().getLifeCycleState().isClosingOrClosed();
    }

    public boolean isLeader() {
        return division.getInfo().isLeader();
    }

    /** Whether it leads, and a majority has taken an entry of its term. */
    public boolean mayPropose() {
        return division.getInfo().isLeaderReady();
    }

    /** This node if it leads, or else the leader that it follows and has caught up with. */
    public @Nullable String leader() {
        return isLeader() ? self.toString() : rpcHandler.leaderIf(RaftRpcHandler.SyncState.IN_SYNC);
    }

    /** The leader, if its log begins after this node's ends. */
    public @Nullable String leaderRequiringSnapshot() {
        return isLeader() ? null : rpcHandler.leaderIf(RaftRpcHandler.SyncState.NEEDS_SNAPSHOT);
    }

    /** The latest epoch that a committed entry has opened. */
    public long epoch() {
        return stateMachine.epoch();
    }

    /** The last applied entry. Everything up to it is in the journal's files, though not synced. */
    public SnapshotMark applied() {
        return stateMachine.applied();
    }

    /** Returns once Ratis has accepted or rejected it. The future gives the entry's index when it is applied here. */
    public CompletableFuture<Long> propose(Proposal proposal) {
        RaftClientRequest request = RaftClientRequest.newBuilder()
                .setClientId(client)
                .setServerId(self)
                .setGroupId(group)
                .setCallId(calls.incrementAndGet())
                .setType(RaftClientRequest.writeRequestType())
                .setMessage(Message.valueOf(UnsafeByteOperations.unsafeWrap(proposal.toBytes())))
                .build();
        // The server would pass it to the division on another thread, and wait for that.
        return submit(() -> ((RaftClientAsynchronousProtocol) division).submitClientRequestAsync(request));
    }

    public SortedMap<String, NodeAddress> members() {
        SortedMap<String, NodeAddress> members = new TreeMap<>();
        division.getRaftConf()
                .getCurrentPeers()
                .forEach(peer -> members.put(peer.getId().toString(), NodeAddress.parse(peer.getAddress())));
        return members;
    }

    public CompletableFuture<Long> setMembers(Map<String, NodeAddress> members) {
        return submit(() -> server.setConfigurationAsync(
                new SetConfigurationRequest(client, self, group, calls.incrementAndGet(), peersOf(members))));
    }

    public CompletableFuture<Long> transferTo(String name) {
        return submit(() -> server.transferLeadershipAsync(new TransferLeadershipRequest(
                client, self, group, calls.incrementAndGet(), RaftPeerId.valueOf(name), TRANSFER_TIMEOUT_MILLIS)));
    }

    /** On the leader: how many committed entries a node lacks. */
    public long lagOf(String name) {
        FollowerInfo follower = transport.follower(name);
        long has = follower == null ? -1 : Math.max(follower.getMatchIndex(), follower.getCommitIndex());
        return Math.max(0, division.getRaftLog().getLastCommittedIndex() - has);
    }

    /** On the leader. */
    public boolean isReachable(String name) {
        return silenceMillisOf(name) < UNREACHABLE_AFTER_MILLIS;
    }

    /** On the leader. */
    public long silenceMillisOf(String name) {
        FollowerInfo follower = transport.follower(name);
        return follower == null || follower.getMatchIndex() < 0 || !transport.isConnectedTo(name)
                ? Long.MAX_VALUE
                : follower.getLastRpcResponseTime().elapsedTimeMs();
    }

    /** The last entry that every member is known to have. */
    public long minCommitIndex() {
        Map<String, Long> committed = new HashMap<>();
        division.getCommitInfos()
                .forEach(info -> committed.put(info.getServer().getId().toStringUtf8(), info.getCommitIndex()));
        return members().keySet().stream()
                .mapToLong(name -> committed.getOrDefault(name, -1L))
                .min()
                .orElse(-1);
    }

    /** Tells Ratis that the journal is synced up to the mark, and that a restart would resume from it. */
    public void markIsSaved(SnapshotMark mark) {
        stateMachine.markIsSaved(mark);
    }

    /** Purges the entries before this index. That entry itself stays, since the next is sent with its term. */
    public void purgeBefore(long index) {
        var unused = division.getRaftLog().purge(index - 1);
    }

    @Override
    public void close() throws IOException {
        rpcHandler.close();
        try {
            stopCacheEviction();
        } finally {
            server.close();
        }
    }

    /**
     * Ratis 3.3 waits for this thread while it holds the log's lock, which the thread may be waiting for. So it is
     * stopped first. No public call does that.
     */
    private void stopCacheEviction() throws IOException {
        if (division.getInfo().getLifeCycleState().isClosingOrClosed()) {
            return;
        }
        try {
            Field eviction = SegmentedRaftLog.class.getDeclaredField("cacheEviction");
            eviction.setAccessible(true);
            ((AwaitToRun) eviction.get(division.getRaftLog())).close();
        } catch (ReflectiveOperationException changed) {
            throw new IOException("this version of Ratis has no cacheEviction to stop", changed);
        }
    }

    private static CompletableFuture<Long> submit(Callable<CompletableFuture<RaftClientReply>> request) {
        try {
            return request.call()
                    .thenCompose(reply -> reply.isSuccess()
                            ? completedFuture(reply.getLogIndex())
                            : failedFuture(requireNonNullElse(reply.getException(), new IOException("refused"))));
        } catch (Exception refused) {
            return failedFuture(refused);
        }
    }

    private static List<RaftPeer> peersOf(Map<String, NodeAddress> members) {
        return members.entrySet().stream()
                .map(member -> RaftPeer.newBuilder()
                        .setId(member.getKey())
                        .setAddress(member.getValue().toString())
                        .build())
                .toList();
    }

    private static Throwable rootOf(Throwable failure) {
        return failure.getCause() == null ? failure : rootOf(failure.getCause());
    }
}
