package dev.waypost.cluster.membership;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.waypost.broker.cluster.ClusterMember;
import dev.waypost.broker.cluster.ClusterSettings;
import dev.waypost.broker.cluster.ClusterView;
import dev.waypost.broker.cluster.Membership;
import dev.waypost.broker.cluster.NodeAddress;
import dev.waypost.cluster.peer.PeerConnector;
import dev.waypost.cluster.peer.PeerLink;
import dev.waypost.cluster.raft.Raft;
import dev.waypost.engine.api.fact.FeatureLevels;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ReplyCode;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** On the leader: lists the members, adds and removes them, and transfers leadership. */
public final class MembershipChanges implements Membership {
    private static final Logger LOG = LoggerFactory.getLogger(MembershipChanges.class);
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long MAX_SILENCE_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final String self;
    private final Raft raft;
    private final PeerConnector connector;
    private final PeerMonitor peers;
    private final Executor threads;
    private final Predicate<String> isReceivingSnapshot;
    private final Consumer<String> handOver;
    private final Map<String, NodeAddress> invited = new ConcurrentHashMap<>();
    private final AtomicBoolean isChanging = new AtomicBoolean();

    public MembershipChanges(
            String self,
            Raft raft,
            PeerConnector connector,
            PeerMonitor peers,
            Executor threads,
            Predicate<String> isReceivingSnapshot,
            Consumer<String> handOver) {
        this.self = self;
        this.raft = raft;
        this.connector = connector;
        this.peers = peers;
        this.threads = threads;
        this.isReceivingSnapshot = isReceivingSnapshot;
        this.handOver = handOver;
    }

    @Override
    public ClusterView view() {
        SortedMap<String, NodeAddress> all = raft.members();
        all.putAll(invited);
        List<ClusterMember> members = new ArrayList<>();
        all.forEach((name, address) -> {
            NodeStatus status = name.equals(self) ? peers.ownStatus() : peers.statusOf(name);
            members.add(new ClusterMember(
                    name,
                    address.toString(),
                    roleOf(name),
                    name.equals(self) ? 0 : raft.lagOf(name),
                    status == null ? 0 : status.maxFeatureLevel(),
                    status == null ? null : status.usage()));
        });
        return new ClusterView(self, members);
    }

    @Override
    public int commonFeatureLevel() {
        return peers.commonFeatureLevel();
    }

    @Override
    public CompletableFuture<Void> add(String name, String address) {
        try {
            return add(ClusterSettings.checkName(name), NodeAddress.parse(address));
        } catch (IllegalArgumentException malformed) {
            return failedFuture(refusal(String.valueOf(malformed.getMessage())));
        }
    }

    /** Adds a node. It first fetches a snapshot, and Raft then brings it up to date before it gets a vote. */
    public CompletableFuture<Void> add(String name, NodeAddress address) {
        return change(members -> {
            if (members.putIfAbsent(name, address) != null) {
                throw refusal(name + " is a member already");
            }
            if (members.size() > ClusterSettings.MAX_NODES) {
                throw refusal("a cluster has at most " + ClusterSettings.MAX_NODES + " nodes");
            }
            invited.put(name, address);
            awaitSnapshot(name, address);
        });
    }

    @Override
    public CompletableFuture<Void> remove(String name) {
        return change(members -> {
            requireOther(name, members);
            members.remove(name);
            long answering = members.keySet().stream().filter(this::isActive).count();
            if (answering <= members.size() / 2) {
                throw refusal("without %s, only %d of %d nodes would answer, which is no majority"
                        .formatted(name, answering, members.size()));
            }
        });
    }

    @Override
    public CompletableFuture<Void> transfer(@Nullable String name) {
        try {
            String target = name == null ? bestSuccessor() : name;
            if (target == null) {
                throw refusal("no follower could take over");
            }
            if (!target.equals(self)) {
                requireOther(target, raft.members());
                if (!isActive(target)) {
                    throw refusal("%s is %s, and cannot take over".formatted(target, roleOf(target)));
                }
                // Clients would wait for as long as its broker still has to recover or to catch up.
                var unused = raft.whenReady(target).thenAccept(isReady -> {
                    if (isReady) {
                        handOver.accept(target);
                    } else {
                        LOG.warn("not handing leadership to {}, which has not become ready", target);
                    }
                });
            }
            return completedFuture(null);
        } catch (Refusal refusal) {
            return failedFuture(refusal);
        }
    }

    /** The node that is being added, if any. */
    public Set<String> invited() {
        return invited.keySet();
    }

    public boolean isMemberOrInvited(String name) {
        return invited.containsKey(name) || raft.members().containsKey(name);
    }

    /** The follower that lags least, of those whose broker could be promoted at once if there are any. */
    public @Nullable String bestSuccessor() {
        return raft.members().keySet().stream()
                .filter(name -> roleOf(name) == ClusterMember.Role.FOLLOWER)
                .min(Comparator.comparing((String name) -> !raft.isReady(name))
                        .thenComparingLong(raft::lagOf)
                        .thenComparingLong(raft::silenceMillisOf))
                .orElse(null);
    }

    private ClusterMember.Role roleOf(String name) {
        if (name.equals(self)) {
            return ClusterMember.Role.LEADER;
        }
        if (invited.containsKey(name) || isReceivingSnapshot.test(name)) {
            return ClusterMember.Role.JOINING;
        }
        return raft.isReachable(name) ? ClusterMember.Role.FOLLOWER : ClusterMember.Role.UNREACHABLE;
    }

    private boolean isActive(String name) {
        return name.equals(self) || roleOf(name) == ClusterMember.Role.FOLLOWER;
    }

    private void requireOther(String name, Map<String, NodeAddress> members) {
        if (!members.containsKey(name)) {
            throw ReplyCode.NOT_FOUND.because(
                    "no node '%s' in the cluster of %s".formatted(name, String.join(", ", members.keySet())));
        }
        if (name.equals(self)) {
            throw refusal(name + " leads: transfer leadership first");
        }
    }

    private CompletableFuture<Void> change(Consumer<SortedMap<String, NodeAddress>> edit) {
        if (!isChanging.compareAndSet(false, true)) {
            return failedFuture(refusal("another change of members is under way"));
        }
        CompletableFuture<Void> done = new CompletableFuture<>();
        threads.execute(() -> {
            Refusal refusal = applyChange(edit);
            invited.clear();
            isChanging.set(false);
            if (refusal == null) {
                done.complete(null);
            } else {
                done.completeExceptionally(refusal);
            }
        });
        return done;
    }

    private @Nullable Refusal applyChange(Consumer<SortedMap<String, NodeAddress>> edit) {
        try {
            SortedMap<String, NodeAddress> members = raft.members();
            edit.accept(members);
            PeerLink.await(raft.setMembers(members), Duration.ofHours(1));
            LOG.info("the members are now {}", String.join(", ", members.keySet()));
            return null;
        } catch (Refusal refusal) {
            return refusal;
        } catch (IOException failure) {
            return refusal("the change did not go through: " + failure.getMessage());
        }
    }

    /** Waits for the node to install a snapshot: with no timeout while it answers, as the data can be any size. */
    private void awaitSnapshot(String name, NodeAddress recorded) {
        connector.addresses().learn(name, recorded);
        long heardAtNanos = System.nanoTime();
        while (raft.isLeader() && !Thread.currentThread().isInterrupted()) {
            try {
                NodeStatus status = peers.requireStatusOf(name);
                int level = peers.ownStatus().featureLevel();
                if (status.maxFeatureLevel() < level) {
                    throw refusal(FeatureLevels.tooOld(name, status.maxFeatureLevel(), level));
                }
                if (status.isInCluster()) {
                    return;
                }
                heardAtNanos = System.nanoTime();
            } catch (IOException failure) {
                if (System.nanoTime() - heardAtNanos > MAX_SILENCE_NANOS) {
                    throw refusal("cannot reach %s at %s: %s".formatted(name, recorded, failure.getMessage()));
                }
            }
            LockSupport.parkNanos(POLL_NANOS);
        }
        throw refusal("the leader has changed");
    }

    private static Refusal refusal(String reason) {
        return ReplyCode.PRECONDITION_FAILED.because(reason);
    }
}
