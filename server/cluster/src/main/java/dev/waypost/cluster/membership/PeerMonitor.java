package dev.waypost.cluster.membership;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waypost.broker.cluster.PeerReachability;
import dev.waypost.cluster.peer.LinkPurpose;
import dev.waypost.cluster.peer.PeerCall;
import dev.waypost.cluster.peer.PeerConnector;
import dev.waypost.cluster.peer.PeerLink;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a {@link StatusLink} to each peer, and sends this node's status over theirs. So every node knows the others'
 * state without a leader, and within milliseconds that a process has ended. It lasts as long as its node, and its
 * methods are thread-safe.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The ticks end with the loop.
public final class PeerMonitor {
    private static final long TICK_MILLIS = 100;
    private static final int HEARTBEAT_TICKS = 5;
    private static final int MAX_SILENT_TICKS = 30;
    private static final String NOT_TRIED = "no answer yet";

    private final PeerConnector connector;
    private final EventLoop loop;
    private final Supplier<NodeStatus> own;
    private final List<PeerListener> listeners = new CopyOnWriteArrayList<>();
    private final Map<String, StatusLink> links = new ConcurrentSkipListMap<>();
    private final Set<PeerLink> subscribers = ConcurrentHashMap.newKeySet();
    private volatile Set<String> watched = Set.of();
    private @Nullable NodeStatus sent;
    private long ticks;

    /** The supplier of this node's status must not block. */
    public PeerMonitor(PeerConnector connector, EventLoop loop, Supplier<NodeStatus> own) {
        this.connector = connector;
        this.loop = loop;
        this.own = own;
    }

    public void start() {
        connector.serve(LinkPurpose.STATUS, this::subscribe);
        loop.scheduleWithFixedDelay(this::tick, 0, TICK_MILLIS, MILLISECONDS);
    }

    public void addListener(PeerListener listener) {
        listeners.add(listener);
    }

    /** Sets the peers to keep links to, from the next tick on. */
    public void watch(Set<String> nodes) {
        watched = nodes;
    }

    public NodeStatus ownStatus() {
        return own.get();
    }

    /** Null unless the link to that peer is up. */
    public @Nullable NodeStatus statusOf(String node) {
        StatusLink link = links.get(node);
        return link == null ? null : link.status();
    }

    /** Throws with the reason if the link to that peer is not up. */
    public NodeStatus requireStatusOf(String node) throws IOException {
        NodeStatus status = statusOf(node);
        if (status == null) {
            throw new IOException(failureOf(node));
        }
        return status;
    }

    /**
     * Throws until every peer has been tried, and while any answers in another protocol. A peer that is down is fine.
     */
    public void requireSameProtocol() throws IOException {
        for (String node : watched) {
            if (statusOf(node) == null
                    && Set.of(NOT_TRIED, PeerConnector.OTHER_PROTOCOL).contains(failureOf(node))) {
                throw new IOException(node + ": " + failureOf(node));
            }
        }
    }

    /** The highest level that this node and all watched peers follow; 0 while one of them does not answer. */
    public int commonFeatureLevel() {
        return watched.stream()
                .map(this::statusOf)
                .mapToInt(status -> status == null ? 0 : status.maxFeatureLevel())
                .reduce(ownStatus().maxFeatureLevel(), Math::min);
    }

    public PeerReachability reachability() {
        List<String> reachable = new ArrayList<>();
        List<String> unreachable = new ArrayList<>();
        links.forEach((node, link) -> {
            if (link.status() != null) {
                reachable.add(node);
            } else if (link.failure() != null) {
                unreachable.add(node);
            }
        });
        return new PeerReachability(reachable, unreachable);
    }

    private String failureOf(String node) {
        StatusLink link = links.get(node);
        return requireNonNullElse(link == null ? null : link.failure(), NOT_TRIED);
    }

    private void subscribe(PeerCall call) {
        call.answer(ownStatus().write());
        subscribers.add(call.link());
        call.link().whenClosed(() -> subscribers.remove(call.link()));
        // A peer that calls is up, so the link to it need not wait for its next retry.
        loop.execute(() -> Optional.ofNullable(links.get(call.from())).ifPresent(StatusLink::connect));
    }

    private void tick() {
        Set<String> wanted = watched;
        links.forEach((node, link) -> {
            if (wanted.contains(node)) {
                link.tick(MAX_SILENT_TICKS);
            } else {
                links.remove(node);
                link.close();
            }
        });
        for (String node : wanted) {
            if (!links.containsKey(node)) {
                StatusLink link = new StatusLink(node, connector, loop, new Broadcast());
                links.put(node, link);
                link.connect();
            }
        }
        NodeStatus status = ownStatus();
        if (++ticks % HEARTBEAT_TICKS == 0 || !status.equals(sent)) {
            sent = status;
            byte[] frame = status.write().toByteArray();
            // A peer that does not read gets no more, and then the next heartbeat.
            subscribers.stream().filter(link -> link.backlogBytes() == 0).forEach(link -> link.send(frame));
        }
    }

    private final class Broadcast implements PeerListener {
        @Override
        public void onStatus(String node, NodeStatus status) {
            listeners.forEach(listener -> listener.onStatus(node, status));
        }

        @Override
        public void onReset(String node) {
            listeners.forEach(listener -> listener.onReset(node));
        }

        @Override
        public void onGone(String node, long incarnation) {
            listeners.forEach(listener -> listener.onGone(node, incarnation));
        }
    }
}
