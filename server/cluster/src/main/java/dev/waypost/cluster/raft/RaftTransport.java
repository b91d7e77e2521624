package dev.waypost.cluster.raft;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.alipay.sofa.jraft.entity.RaftOutter.EntryMeta;
import com.alipay.sofa.jraft.rpc.InvokeCallback;
import com.alipay.sofa.jraft.rpc.RpcRequests.AppendEntriesRequest;
import com.alipay.sofa.jraft.rpc.RpcRequests.AppendEntriesResponse;
import com.alipay.sofa.jraft.rpc.RpcRequests.InstallSnapshotRequest;
import com.alipay.sofa.jraft.rpc.RpcRequests.RequestVoteRequest;
import com.alipay.sofa.jraft.rpc.RpcRequests.TimeoutNowRequest;
import com.google.protobuf.Message;
import dev.waypost.broker.cluster.NodeAddress;
import dev.waypost.cluster.log.JournalLog;
import dev.waypost.cluster.peer.PeerConnector;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Carries SOFAJRaft's requests over the cluster's own links, and notes what the followers answer. Thread-safe. */
final class RaftTransport {
    /** Each commit that a follower hears of wakes two of its threads, so under load it hears of many at once. */
    private static final long COMMIT_NOTICE_NANOS = MILLISECONDS.toNanos(10);

    private final String self;
    private final PeerConnector connector;
    private final JournalLog log;
    private final VoteStorage votes;
    private final ElectionThread electionThread;
    private final Map<String, Peer> peers = new ConcurrentHashMap<>();

    private volatile Set<String> invited = Set.of();
    private volatile long allStoredIndex;
    private long noticedIndex;
    private long noticedAtNanos = System.nanoTime();
    private volatile boolean isClosed;
    private volatile CompletableFuture<Void> answersReleased = CompletableFuture.completedFuture(null);

    private record Peer(RaftLink link, FollowerProgress progress) {}

    RaftTransport(
            String self, PeerConnector connector, JournalLog log, VoteStorage votes, ElectionThread electionThread) {
        this.self = self;
        this.connector = connector;
        this.log = log;
        this.votes = votes;
        this.electionThread = electionThread;
    }

    /** Sends one of the library's requests. It calls this under its locks, so nothing here blocks or calls back. */
    void send(String to, Message request, InvokeCallback callback) {
        if (request instanceof AppendEntriesRequest append) {
            append(to, append, callback);
        } else if (request instanceof RequestVoteRequest) {
            electionThread.execute(() -> {
                votes.sync();
                call(to, request, callback);
            });
        } else if (request instanceof TimeoutNowRequest || request instanceof InstallSnapshotRequest) {
            call(to, request, callback);
        } else {
            // A follower would have its leader confirm a read.
            fail(callback, "this node does not lead");
        }
    }

    /** Sends a request of Waypost's own to every other member. */
    void broadcast(RaftRpc rpc, Message request, boolean isReady, Consumer<Message> onAnswer) {
        for (String name : others()) {
            link(name)
                    .call(
                            id -> RaftFrame.request(rpc, id, request, isReady),
                            frame -> onAnswer.accept(frame.message()));
        }
    }

    /** The library hears of no answer to its appends until the action has returned. One thread calls it at a time. */
    void holdAnswersDuring(Runnable action) {
        CompletableFuture<Void> released = new CompletableFuture<>();
        answersReleased = released;
        try {
            action.run();
        } finally {
            released.complete(null);
        }
    }

    RaftLink link(String name) {
        return peer(name).link();
    }

    FollowerProgress progress(String name) {
        return peer(name).progress();
    }

    /** On the leader: since the last request that a follower has answered was sent. */
    long silenceMillisOf(String name) {
        return link(name).isOpen() ? progress(name).silenceMillis(votes.getTerm()) : FollowerProgress.NEVER;
    }

    /** Keeps links to these nodes too, which are about to become members. */
    void invite(Set<String> names) {
        invited = Set.copyOf(names);
    }

    /** On the leader, as of the last tick: the last entry that every member has. */
    long allStoredIndex() {
        return allStoredIndex;
    }

    void tick(boolean leads) {
        Set<String> others = others();
        long lowest = log.lastIndex();
        for (String name : others) {
            lowest = Math.min(lowest, progress(name).matchIndex(votes.getTerm()));
        }
        allStoredIndex = lowest;
        peers.forEach((name, peer) -> {
            if (others.contains(name) || invited.contains(name)) {
                peer.link().tick();
                peer.progress().tick(leads);
            } else {
                peers.remove(name);
                peer.link().close();
            }
        });
    }

    void close() {
        isClosed = true;
        peers.values().forEach(peer -> peer.link().close());
    }

    private Set<String> others() {
        Set<String> names = new TreeSet<>(log.members().all().keySet());
        names.remove(self);
        return names;
    }

    private Peer peer(String name) {
        Peer peer = peers.computeIfAbsent(name, unused -> {
            RaftLink link = new RaftLink(name, connector);
            link.connect();
            return new Peer(link, new FollowerProgress());
        });
        if (isClosed) {
            peer.link().close();
        }
        return peer;
    }

    private void append(String to, AppendEntriesRequest request, InvokeCallback callback) {
        Peer peer = peer(to);
        long sentAtNanos = System.nanoTime();
        long lastIndex = request.getPrevLogIndex() + request.getEntriesCount();
        peer.link().call(id -> frameOf(id, request), new RaftLink.Reply() {
            @Override
            public void onAnswer(RaftFrame frame) {
                boolean isAccepted = false;
                if (frame.message() instanceof AppendEntriesResponse answer && answer.getTerm() == request.getTerm()) {
                    isAccepted = answer.getSuccess();
                    peer.progress()
                            .onAnswer(answer.getTerm(), sentAtNanos, isAccepted ? lastIndex : 0, frame.isReady());
                }
                CompletableFuture<Void> released = answersReleased;
                if (!released.isDone()) {
                    var unused =
                            released.thenRun(() -> later(callback, () -> callback.complete(frame.message(), null)));
                    return;
                }
                // The callback sends the next entries. If that reads no file, it is not worth another thread.
                Executor thread = isAccepted && log.reader().isRecent(lastIndex) ? Runnable::run : callback.executor();
                thread.execute(() -> callback.complete(frame.message(), null));
            }

            @Override
            public void onFailure(String reason) {
                if (!isClosed) {
                    NodeAddress address = connector.addresses().find(to);
                    connector.warnings().warn("cannot reach %s at %s: %s".formatted(to, address, reason));
                }
                fail(callback, reason);
            }
        });
    }

    private RaftFrame frameOf(long id, AppendEntriesRequest request) {
        Map<String, NodeAddress> addresses = new TreeMap<>();
        for (EntryMeta entry : request.getEntriesList()) {
            if (entry.getPeersCount() > 0) {
                Stream.concat(entry.getPeersList().stream(), entry.getOldPeersList().stream())
                        .map(PeerIds::nameOf)
                        .forEach(name ->
                                addresses.put(name, connector.addresses().find(name)));
            }
        }
        Message message = request.toBuilder()
                .clearData()
                .setCommittedIndex(commitNotice(request))
                .build();
        return new RaftFrame(RaftRpc.APPEND, id, message, request.getData(), addresses, allStoredIndex, false);
    }

    private synchronized long commitNotice(AppendEntriesRequest request) {
        long nowNanos = System.nanoTime();
        if (request.getEntriesCount() == 0 || nowNanos - noticedAtNanos > COMMIT_NOTICE_NANOS) {
            noticedIndex = request.getCommittedIndex();
            noticedAtNanos = nowNanos;
        }
        return Math.min(noticedIndex, request.getCommittedIndex());
    }

    private void call(String to, Message request, InvokeCallback callback) {
        link(to).call(id -> RaftFrame.request(RaftRpc.of(request), id, request, false), new RaftLink.Reply() {
            @Override
            public void onAnswer(RaftFrame frame) {
                later(callback, () -> callback.complete(frame.message(), null));
            }

            @Override
            public void onFailure(String reason) {
                fail(callback, reason);
            }
        });
    }

    private void fail(InvokeCallback callback, String reason) {
        later(callback, () -> callback.complete(null, new IOException(reason)));
    }

    private void later(InvokeCallback callback, Runnable completion) {
        try {
            callback.executor().execute(completion);
        } catch (RejectedExecutionException shutDown) {
            // The library has stopped, and waits for no answer.
        }
    }
}
