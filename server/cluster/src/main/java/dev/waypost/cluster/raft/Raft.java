package dev.waypost.cluster.raft;

import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.alipay.sofa.jraft.Node;
import com.alipay.sofa.jraft.NodeManager;
import com.alipay.sofa.jraft.RaftServiceFactory;
import com.alipay.sofa.jraft.core.State;
import com.alipay.sofa.jraft.rpc.RaftServerService;
import com.alipay.sofa.jraft.rpc.RpcRequests.RequestVoteResponse;
import dev.waypost.broker.cluster.NodeAddress;
import dev.waypost.cluster.folder.RaftFiles;
import dev.waypost.cluster.log.JournalLog;
import dev.waypost.cluster.log.LeaderEpoch;
import dev.waypost.cluster.log.Members;
import dev.waypost.cluster.log.SnapshotMark;
import dev.waypost.cluster.peer.PeerAddresses;
import dev.waypost.cluster.peer.PeerCall;
import dev.waypost.cluster.peer.PeerConnector;
import java.io.IOException;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** This node's Raft server: SOFAJRaft over the journal and the cluster's links. No method waits for the disk. */
public final class Raft implements AutoCloseable {
    private static final AtomicInteger SERVERS = new AtomicInteger();
    private static final long MAX_READY_LAG_ENTRIES = 32;
    private static final long UNREACHABLE_AFTER_MILLIS = 3000;

    private final String self;
    private final JournalLog log;
    private final PeerAddresses addresses;
    private final Listener listener;
    private final VoteStorage votes;
    private final MarkStorage marks;
    private final JournalLogStorage storage;
    private final ElectionThread electionThread;
    private final RaftTransport transport;
    private final LeaderWatch watch;
    private final LeaderRole role;
    private final RaftStateMachine stateMachine;
    private final OldEntryReader oldEntries;
    private final RaftMembership membership;
    private final FollowerAppender appender;
    private final RaftRpcHandler handler;
    private final Node node;
    private final ScheduledExecutorService timer;
    private final PolledConditions conditions = new PolledConditions();

    public interface Listener {
        /** Whether this node's broker could be promoted at once. */
        boolean isReady();

        /** {@link #leader}, {@link #leadingTerm} or {@link #leaderRequiringSnapshot} may have changed. */
        void onChange();

        void fail(Throwable cause);
    }

    /** {@code threads} may block. The listener is called on Raft's threads, and must not. */
    public Raft(
            String self,
            JournalLog log,
            RaftFiles files,
            PeerConnector connector,
            Executor threads,
            Listener listener) {
        this.self = self;
        this.log = log;
        this.addresses = connector.addresses();
        this.listener = listener;
        votes = new VoteStorage(files, log.lastTerm());
        marks = new MarkStorage(log.committedMark());
        oldEntries = new OldEntryReader(log, threads);
        storage = new JournalLogStorage(log, votes, oldEntries, addresses, listener);
        electionThread = new ElectionThread("waypost-" + self + "-election", listener::fail);
        transport = new RaftTransport(self, connector, log, votes, electionThread);
        // The library's registry of servers is the JVM's, which may run several clusters.
        node = RaftServiceFactory.createRaftNode("waypost-" + SERVERS.incrementAndGet(), PeerIds.of(self));
        role = new LeaderRole(self, node, log, votes, transport, listener::onChange);
        stateMachine = new RaftStateMachine(log, votes, node, role, listener::fail);
        Host host = new Host();
        watch = new LeaderWatch(self, host);
        membership = new RaftMembership(self, node, log, transport, conditions);
        RaftServerService server = (RaftServerService) node;
        appender = new FollowerAppender(self, server, log, storage, votes, watch, addresses, listener::onChange);
        handler = new RaftRpcHandler(server, appender, votes, watch, electionThread, host);
        timer = Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "waypost-" + self + "-raft"));
    }

    public void start() throws IOException {
        NodeManager.getInstance().addAddress(PeerIds.of(self).getEndpoint());
        if (!node.init(new RaftServerOptions(storage, votes, marks, transport, stateMachine))) {
            throw new IOException("cannot start Raft on the replicated log");
        }
        var unused = timer.scheduleWithFixedDelay(this::tick, 0, RaftTiming.TICK.toMillis(), MILLISECONDS);
    }

    public void serve(PeerCall call) {
        handler.serve(call);
        if (log.members().include(call.from())) {
            transport.link(call.from()).connect();
        }
    }

    public boolean isRemoved() {
        return membership.isRemoved();
    }

    /** Whether it has won the latest election that it knows of. */
    public boolean isLeader() {
        return role.isElected();
    }

    /** The term in which this node leads and has committed an entry, or else 0. It leads only once in a term. */
    public long leadingTerm() {
        return role.term();
    }

    /** Whether it leads, and a majority has answered a request of the last second. */
    public boolean isBacked() {
        return role.isBacked();
    }

    /** This node if it leads, or else the leader that it follows and has caught up with. */
    public @Nullable String leader() {
        return isLeader() ? self : appender.hasCaughtUp() ? watch.leader() : null;
    }

    /** The leader, if it cannot send the entries that this node lacks. */
    public @Nullable String leaderRequiringSnapshot() {
        return appender.needsSnapshot() ? watch.leader() : null;
    }

    /** The last committed entry after which a node could go on. */
    public SnapshotMark committedMark() {
        return log.committedMark();
    }

    /** Proposes for a term. A refusal ends this node's leadership, since no later entry could follow the gap. */
    public LeaderEpoch.Proposer proposer(long term) {
        return new TermProposer(
                node, term, timer, () -> leadingTerm() == term, () -> role.resign(term, "an entry was refused"));
    }

    /**
     * Completes once a majority has confirmed that this node leads, and {@link #committedMark} includes every entry
     * that it has now.
     */
    public CompletableFuture<Void> barrier() {
        long term = leadingTerm();
        if (term == 0) {
            return failedFuture(new IOException("this node does not lead"));
        }
        long lastIndex = node.getLastLogIndex();
        CompletableFuture<Void> confirmed = new CompletableFuture<>();
        proposer(term).confirmLeadership(() -> confirmed.complete(null));
        return confirmed.thenCompose(
                unused -> conditions.when(() -> committedMark().index() >= lastIndex));
    }

    /** As the log last names them. */
    public SortedMap<String, NodeAddress> members() {
        return new TreeMap<>(log.members().current());
    }

    /** A new node gets its vote once it has caught up. It must be running, or about to. */
    public CompletableFuture<Void> setMembers(Map<String, NodeAddress> members) {
        members.forEach(addresses::learn);
        return membership.change(members);
    }

    /** Has a follower stand for election as soon as it has every entry. This node leads no more in its term. */
    public void transferTo(String name) {
        role.transferTo(name);
    }

    /** On the leader: how many committed entries a node lacks. */
    public long lagOf(String name) {
        return Math.max(0, log.committed().index() - transport.progress(name).matchIndex(votes.getTerm()));
    }

    /** On the leader. */
    public boolean isReachable(String name) {
        return silenceMillisOf(name) < UNREACHABLE_AFTER_MILLIS;
    }

    /** On the leader: whether a follower has nearly every entry, and its broker could be promoted at once. */
    public boolean isReady(String name) {
        return isReachable(name)
                && lagOf(name) <= MAX_READY_LAG_ENTRIES
                && transport.progress(name).isReady(votes.getTerm());
    }

    /** Completes with true once a follower is ready, and with false if it is lost first, or this node's term ends. */
    public CompletableFuture<Boolean> whenReady(String name) {
        long term = leadingTerm();
        BooleanSupplier isPossible = () -> leadingTerm() == term && isReachable(name);
        return conditions
                .when(() -> !isPossible.getAsBoolean() || isReady(name))
                .thenApply(met -> isPossible.getAsBoolean());
    }

    /** On the leader. */
    public long silenceMillisOf(String name) {
        return transport.silenceMillisOf(name);
    }

    /** Whether every member has the entries that {@link #purge} would drop. */
    public boolean isPurgeHarmless() {
        long allStoredIndex = isLeader() ? transport.allStoredIndex() : appender.allStoredIndex();
        // An entry is sent with the term of the one before it, which must be in the log too, or be the next snapshot's.
        return allStoredIndex > marks.latestIndex()
                || allStoredIndex >= log.committed().index();
    }

    public boolean holdsEntriesAfter(SnapshotMark mark) {
        return log.start().index() <= mark.index();
    }

    /** Soon drops the entries that were committed at the previous call, or at the start. */
    public void purge() {
        node.snapshot(null);
    }

    /** Waits for the writes under way. */
    @Override
    public void close() {
        timer.shutdownNow();
        handler.close();
        try {
            var unused = timer.awaitTermination(1, TimeUnit.DAYS);
            electionThread.close();
            transport.close();
            if (node.getNodeState() != State.STATE_UNINITIALIZED) {
                node.shutdown();
                node.join();
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
        conditions.failAll(new IOException("the node is stopping"));
    }

    private void tick() {
        try {
            long committedTerm = log.committed().term();
            stateMachine.catchUp();
            boolean leads = node.isLeader(false);
            transport.tick(leads);
            watch.tick(leads);
            role.tick(storage.isSlow());
            conditions.poll();
            membership.tick();
            oldEntries.tick();
            if (log.committed().term() != committedTerm) {
                listener.onChange();
            }
        } catch (RuntimeException failure) {
            listener.fail(failure);
        }
    }

    private final class Host implements LeaderWatch.Host, RaftRpcHandler.Host {
        @Override
        public long currentTerm() {
            return votes.getTerm();
        }

        @Override
        public Members members() {
            return log.members();
        }

        @Override
        public LeaderWatch.@Nullable Report report() {
            if (!membership.wasMember()
                    || node.getNodeState() != State.STATE_FOLLOWER
                    || storage.isSlow()
                    || electionThread.isBusy()) {
                return null;
            }
            long lastTerm = Math.max(log.lastTerm(), appender.acceptedTerm());
            try {
                return new LeaderWatch.Report(
                        self, votes.getTerm(), lastTerm, node.getLastLogIndex(), listener.isReady());
            } catch (IllegalStateException hasJustFailed) {
                // The library has reported why.
                return null;
            }
        }

        @Override
        public void broadcast(LeaderWatch.Report report) {
            transport.broadcast(RaftRpc.LEADERLESS, RaftMessages.leaderless(report), report.isReady(), answer -> {
                if (answer instanceof RequestVoteResponse reply && !reply.getGranted()) {
                    membership.markRemoved();
                }
            });
        }

        @Override
        public void standForElection(long term) {
            electionThread.execute(() -> RaftMessages.standForElection(node, term));
        }

        @Override
        public void onLeaderChanged() {
            listener.onChange();
        }

        @Override
        public boolean isReady() {
            return listener.isReady() && !storage.isSlow();
        }

        @Override
        public boolean hasRemoved(String name, long term) {
            return leadingTerm() >= term && membership.excludes(name);
        }
    }
}
