package dev.waypost.cluster.raft;

import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.alipay.sofa.jraft.Node;
import com.alipay.sofa.jraft.NodeManager;
import com.alipay.sofa.jraft.RaftServiceFactory;
import com.alipay.sofa.jraft.conf.Configuration;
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
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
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
    private static final long UNREACHABLE_AFTER_MILLIS = 3000;
    private static final Duration NEWCOMER_TIMEOUT = Duration.ofSeconds(15);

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
    private final RaftRpcHandler handler;
    private final Node node;
    private final ScheduledExecutorService timer;
    private final PolledConditions conditions = new PolledConditions();

    private volatile boolean wasMember;
    private volatile boolean isRemoved;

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
        storage = new JournalLogStorage(log, votes, new OldEntryReader(log, threads), addresses, listener);
        electionThread = new ElectionThread("waypost-" + self + "-election", listener::fail);
        transport = new RaftTransport(self, connector, log, votes, electionThread);
        // The library's registry of servers is the JVM's, which may run several clusters.
        node = RaftServiceFactory.createRaftNode("waypost-" + SERVERS.incrementAndGet(), PeerIds.of(self));
        role = new LeaderRole(self, node, log, votes, transport, listener::onChange);
        stateMachine = new RaftStateMachine(log, votes, node, role, listener::fail);
        Host host = new Host();
        watch = new LeaderWatch(self, host);
        handler = new RaftRpcHandler((RaftServerService) node, log, votes, watch, electionThread, addresses, host);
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
        return isRemoved;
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
        return isLeader() ? self : handler.hasCaughtUp() ? watch.leader() : null;
    }

    /** The leader, if it cannot send the entries that this node lacks. */
    public @Nullable String leaderRequiringSnapshot() {
        return handler.needsSnapshot() ? watch.leader() : null;
    }

    /** The last committed entry after which a node could go on. */
    public SnapshotMark applied() {
        return log.committedMark();
    }

    /** Proposes for a term. A refusal ends this node's leadership, since no later entry could follow the gap. */
    public LeaderEpoch.Proposer proposer(long term) {
        return new TermProposer(
                node, term, timer, () -> leadingTerm() == term, () -> role.resign(term, "an entry was refused"));
    }

    /**
     * Completes once a majority has confirmed that this node leads, and {@link #applied} includes every entry that it
     * has now.
     */
    public CompletableFuture<Void> barrier() {
        long term = leadingTerm();
        if (term == 0) {
            return failedFuture(new IOException("this node does not lead"));
        }
        long lastIndex = node.getLastLogIndex();
        CompletableFuture<Void> confirmed = new CompletableFuture<>();
        proposer(term).confirmLeadership(() -> confirmed.complete(null));
        return confirmed.thenCompose(unused -> conditions.when(() -> applied().index() >= lastIndex));
    }

    /** As the log last names them. */
    public SortedMap<String, NodeAddress> members() {
        return new TreeMap<>(log.members().current());
    }

    /** A new node gets its vote once it has caught up. It must be running, or about to. */
    public CompletableFuture<Void> setMembers(Map<String, NodeAddress> members) {
        members.forEach(addresses::learn);
        Set<String> newcomers = new HashSet<>(members.keySet());
        newcomers.removeAll(log.members().current().keySet());
        transport.invite(newcomers);
        BooleanSupplier areLinked =
                () -> newcomers.stream().map(transport::link).allMatch(RaftLink::isOpen);
        BooleanSupplier isApplied = () -> applied().members().keySet().equals(members.keySet());
        return conditions
                .when(areLinked)
                .completeOnTimeout(null, NEWCOMER_TIMEOUT.toMillis(), MILLISECONDS)
                .thenCompose(linked -> changePeers(members))
                .thenCompose(committed -> conditions.when(isApplied))
                .whenComplete((done, failure) -> transport.invite(Set.of()));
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

    /** On the leader: whether a follower's broker could be promoted at once. */
    public boolean isReady(String name) {
        return isReachable(name) && transport.progress(name).isReady(votes.getTerm());
    }

    /** On the leader. */
    public long silenceMillisOf(String name) {
        return transport.silenceMillisOf(name);
    }

    /** Whether every member has the entries that {@link #purge} would drop. */
    public boolean isPurgeHarmless() {
        return (isLeader() ? transport.sharedIndex() : handler.sharedIndex()) >= marks.latestIndex();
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

    private CompletableFuture<Void> changePeers(Map<String, NodeAddress> members) {
        CompletableFuture<Void> changed = new CompletableFuture<>();
        node.changePeers(new Configuration(PeerIds.of(members)), status -> {
            if (status.isOk()) {
                stateMachine.catchUp();
                changed.complete(null);
            } else {
                changed.completeExceptionally(new IOException(status.getErrorMsg()));
            }
        });
        return changed;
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
            boolean isMember = applied().members().containsKey(self);
            isRemoved |= wasMember && !isMember;
            wasMember |= isMember;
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
            if (!wasMember
                    || node.getNodeState() != State.STATE_FOLLOWER
                    || storage.isSlow()
                    || electionThread.isBusy()) {
                return null;
            }
            long lastTerm = Math.max(log.lastTerm(), handler.acceptedTerm());
            return new LeaderWatch.Report(self, votes.getTerm(), lastTerm, node.getLastLogIndex());
        }

        @Override
        public void broadcast(LeaderWatch.Report report) {
            transport.broadcast(RaftRpc.LEADERLESS, RaftMessages.leaderless(report), answer -> {
                if (answer instanceof RequestVoteResponse verdict && !verdict.getGranted()) {
                    isRemoved = true;
                }
            });
        }

        @Override
        public void standForElection(long term) {
            electionThread.execute(() -> RaftMessages.timeOut(node, term));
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
        public boolean isMember() {
            Members members = log.members();
            return !members.areChanging() && members.include(self);
        }

        @Override
        public boolean hasRemoved(String name, long term) {
            return leadingTerm() >= term
                    && !log.members().include(name)
                    && !applied().members().containsKey(name);
        }

        @Override
        public void onChange() {
            listener.onChange();
        }
    }
}
