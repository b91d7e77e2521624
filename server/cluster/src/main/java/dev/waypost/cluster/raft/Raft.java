package dev.waypost.cluster.raft;

import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.alipay.sofa.jraft.Node;
import com.alipay.sofa.jraft.NodeManager;
import com.alipay.sofa.jraft.RaftServiceFactory;
import com.alipay.sofa.jraft.StateMachine;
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
import java.util.Queue;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This node's Raft server: SOFAJRaft over the journal and the cluster's links. No method waits for the disk. */
public final class Raft implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Raft.class);
    private static final AtomicInteger SERVERS = new AtomicInteger();
    private static final long UNREACHABLE_AFTER_MILLIS = 3000;
    private static final long BACKED_MILLIS = 1000;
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
    private final LeaderHealth health = new LeaderHealth();
    private final RaftRpcHandler handler;
    private final Node node;
    private final ScheduledExecutorService timer;
    private final Queue<Condition> conditions = new ConcurrentLinkedQueue<>();

    private volatile long leadingTerm;
    private volatile long spentTerm;
    private volatile boolean wasMember;
    private volatile boolean isRemoved;

    public interface Listener {
        /** Whether this node's broker could be promoted at once. */
        boolean isReady();

        /** {@link #leader}, {@link #leadingTerm} or {@link #leaderRequiringSnapshot} may have changed. */
        void onChange();

        void fail(Throwable cause);
    }

    private record Condition(BooleanSupplier holds, CompletableFuture<Void> met) {}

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
        Host host = new Host();
        watch = new LeaderWatch(self, host);
        handler = new RaftRpcHandler((RaftServerService) node, log, votes, watch, electionThread, addresses, host);
        timer = Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "waypost-" + self + "-raft"));
    }

    public void start() throws IOException {
        NodeManager.getInstance().addAddress(PeerIds.of(self).getEndpoint());
        StateMachine stateMachine = new RaftStateMachine(log, votes, this::onLeading, listener::fail);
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
        return node.isLeader(false) && votes.getTerm() > spentTerm;
    }

    /** The term in which this node leads and has committed an entry, or else 0. It leads only once in a term. */
    public long leadingTerm() {
        long term = leadingTerm;
        return term > spentTerm
                        && term == votes.getTerm()
                        && term == log.committed().term()
                ? term
                : 0;
    }

    /** Whether it leads, and a majority has answered a request of the last second. */
    public boolean isBacked() {
        return leadingTerm() != 0
                && log.members().isMajority(name -> name.equals(self) || silenceMillisOf(name) < BACKED_MILLIS);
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
                node, term, timer, () -> leadingTerm() == term, () -> resign(term, "an entry was refused"));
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
        return confirmed.thenCompose(unused -> when(() -> applied().index() >= lastIndex));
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
        CompletableFuture<Void> changed = new CompletableFuture<>();
        return when(() ->
                        newcomers.stream().allMatch(name -> transport.link(name).isOpen()))
                .completeOnTimeout(null, NEWCOMER_TIMEOUT.toMillis(), MILLISECONDS)
                .thenCompose(linked -> {
                    node.changePeers(new Configuration(PeerIds.of(members)), status -> {
                        if (status.isOk()) {
                            changed.complete(null);
                        } else {
                            changed.completeExceptionally(new IOException(status.getErrorMsg()));
                        }
                    });
                    return changed;
                })
                .thenCompose(
                        committed -> when(() -> applied().members().keySet().equals(members.keySet())))
                .whenComplete((done, failure) -> transport.invite(Set.of()));
    }

    /** Has a follower stand for election as soon as it has every entry. This node leads no more in its term. */
    public void transferTo(String name) {
        long term = votes.getTerm();
        if (node.transferLeadershipTo(PeerIds.of(name)).isOk()) {
            spentTerm = term;
            listener.onChange();
        } else {
            resign(term, name + " cannot take over");
        }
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
        return transport.link(name).isOpen()
                ? transport.progress(name).silenceMillis(votes.getTerm())
                : FollowerProgress.NEVER;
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
        conditions.forEach(condition -> condition.met().completeExceptionally(new IOException("the node is stopping")));
    }

    private void onLeading(long term) {
        leadingTerm = term;
        if (term != 0) {
            noteCommits();
            if (term <= spentTerm) {
                resign(term, "the hand-over has failed");
            }
        }
        listener.onChange();
    }

    /** The state machine is not told of the entries that name the members. */
    private void noteCommits() {
        if (node.getNodeState().isActive()) {
            long index = node.getLastCommittedIndex();
            log.commit(index, votes.getTerm());
        }
    }

    private CompletableFuture<Void> when(BooleanSupplier holds) {
        noteCommits();
        Condition condition = new Condition(holds, new CompletableFuture<>());
        conditions.add(condition);
        checkConditions();
        return condition.met();
    }

    private void checkConditions() {
        conditions.removeIf(condition -> condition.met().isDone());
        for (Condition condition : conditions) {
            if (condition.holds().getAsBoolean()) {
                condition.met().complete(null);
            }
        }
    }

    private void tick() {
        try {
            long committedTerm = log.committed().term();
            noteCommits();
            boolean leads = node.isLeader(false);
            transport.tick(leads);
            watch.tick(leads);
            checkHealth(leads);
            checkConditions();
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

    private void checkHealth(boolean leads) {
        if (!leads) {
            health.reset();
            return;
        }
        long term = votes.getTerm();
        long committedIndex = node.getLastCommittedIndex();
        String reason = health.tick(new LeaderHealth.Sample(
                log.members()
                        .isMajority(name -> name.equals(self)
                                || transport.progress(name).silentTicks() < RaftTiming.UNBACKED_TICKS),
                committedIndex > log.lastIndex() && storage.isSlow(),
                leadingTerm != 0 && node.getLastLogIndex() > committedIndex,
                committedIndex));
        if (reason != null) {
            resign(term, reason);
        }
    }

    /** Steps down without the disk, and tells the followers, which then need not wait for silence. */
    private synchronized void resign(long term, String reason) {
        // Asked under the library's lock, so that a step-down that is under way counts.
        if (node.isLeader(true) && votes.getTerm() == term) {
            LOG.warn("resigning as the leader: {}", reason);
            spentTerm = term;
            handler.timeoutNow(term + 1);
            transport.broadcast(RaftRpc.RESIGN, RaftMessages.timeoutNow(term), answer -> {});
            listener.onChange();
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
            return !wasMember
                            || node.getNodeState() != State.STATE_FOLLOWER
                            || storage.isSlow()
                            || electionThread.isBusy()
                    ? null
                    : new LeaderWatch.Report(
                            self,
                            votes.getTerm(),
                            Math.max(log.lastTerm(), handler.acceptedTerm()),
                            node.getLastLogIndex());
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
            electionThread.execute(() -> handler.timeoutNow(term));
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
