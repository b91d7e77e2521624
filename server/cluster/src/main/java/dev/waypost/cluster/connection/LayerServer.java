package dev.waypost.cluster.connection;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.Engine;
import dev.waypost.engine.api.link.NodeLink;
import dev.waypost.engine.api.link.ToLeader;
import dev.waypost.engine.api.link.ToNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The leader's end of the links from all connection layers, its own included. It answers renewals, passes the rest to
 * the engine, and tells the engine which nodes are lost. A link that arrives before the engine leads waits for it, and
 * is renewed meanwhile: the broker may have a long recovery to finish.
 *
 * <p>It has no thread, socket or clock of its own. It calls no link while it holds its lock, since the link of its own
 * node leads straight into the {@link ConnectionLayer}'s lock.
 */
public final class LayerServer {
    /** A node's lease, and the time for which a deposed leader may have gone on renewing it. */
    public static final long LOST_AFTER_MILLIS = ConnectionLayer.LEASE_MILLIS + 2000;

    private final LongSupplier steadyMillis;
    private final BooleanSupplier isBacked;
    private final Map<String, NodeLink> links = new HashMap<>();
    private final Map<String, ToLeader.Attach> waiting = new LinkedHashMap<>();
    /** The nodes whose latest link was accepted while no engine led here. */
    private final Set<String> linkedEarly = new HashSet<>();

    private final Map<String, Long> heardAtMillis = new HashMap<>();
    private final Set<String> gone = new HashSet<>();
    private @Nullable Consumer<Consumer<Engine>> engine;
    private @Nullable Census census;
    private @Nullable LostNodes reported;
    private long leadsSinceMillis;

    private record Census(Set<String> members, CompletableFuture<Boolean> result) {}

    /** Either those that are named, or all others. */
    private record LostNodes(Set<String> names, boolean areNamed) {
        boolean contains(String node) {
            return names.contains(node) == areNamed;
        }
    }

    /** {@code isBacked} says whether a majority still follows this node. */
    public LayerServer(LongSupplier steadyMillis, BooleanSupplier isBacked) {
        this.steadyMillis = steadyMillis;
        this.isBacked = isBacked;
    }

    /** Takes a node's new link, in place of its last. */
    public void accept(NodeLink link) {
        NodeLink replaced;
        synchronized (this) {
            replaced = links.put(link.node(), link);
            waiting.remove(link.node());
            gone.remove(link.node());
            if (engine == null) {
                linkedEarly.add(link.node());
            } else {
                linkedEarly.remove(link.node());
            }
        }
        Optional.ofNullable(replaced).ifPresent(NodeLink::close);
    }

    public void receive(NodeLink link, List<ToLeader> messages) {
        if (dropIfOutdated(link, messages.get(0))) {
            link.close();
        } else if (pass(link, messages) && messages.get(0) instanceof ToLeader.Renew renew && isBacked.getAsBoolean()) {
            link.send(List.of(new ToNode.Renewed(renew.sentAtMillis())));
        }
    }

    public synchronized void closed(NodeLink link) {
        if (links.remove(link.node(), link)) {
            waiting.remove(link.node());
            reportLostNodes();
        }
    }

    /** A node's process has certainly ended, so its lease need not run out first. */
    public synchronized void nodeGone(String node) {
        gone.add(node);
        reportLostNodes();
    }

    /** A process of that node runs, whose clients must outlast the next change of leader. */
    public synchronized void nodeAnswers(String node) {
        gone.remove(node);
    }

    /**
     * For an engine that is about to lead: completes with true once a node with a lease asks to attach, and with false
     * once all members have asked without one. The caller has to give up in time, since a member may be down.
     */
    public synchronized CompletableFuture<Boolean> findSurvivor(Set<String> members) {
        Census begun = new Census(members, new CompletableFuture<>());
        census = begun;
        count(begun);
        return begun.result();
    }

    /** {@code onEngine} must only queue its task for the engine's thread. */
    public void startLeading(Consumer<Consumer<Engine>> onEngine) {
        List<NodeLink> outdated = new ArrayList<>();
        synchronized (this) {
            engine = onEngine;
            census = null;
            reported = null;
            leadsSinceMillis = steadyMillis.getAsLong();
            reportLostNodes();
            waiting.forEach((node, attach) -> {
                NodeLink link = requireNonNull(links.get(node));
                if (dropIfOutdated(link, attach)) {
                    outdated.add(link);
                } else {
                    pass(link, List.of(attach));
                }
            });
            waiting.clear();
        }
        outdated.forEach(NodeLink::close);
    }

    public void stopLeading() {
        List<NodeLink> open;
        synchronized (this) {
            engine = null;
            open = List.copyOf(links.values());
            links.clear();
        }
        open.forEach(NodeLink::close);
    }

    /** Call every {@link ConnectionLayer#TICK_MILLIS}. */
    public synchronized void tick() {
        reportLostNodes();
    }

    /**
     * A request for a new lease ends the node's last one. If the link is older than this leadership, another leader may
     * have granted the request since, so the node has to ask again on a new link.
     */
    private synchronized boolean dropIfOutdated(NodeLink link, ToLeader first) {
        return first instanceof ToLeader.Attach attach
                && attach.lease() == ToLeader.Attach.NEW_LEASE
                && engine != null
                && linkedEarly.contains(link.node())
                && links.remove(link.node(), link);
    }

    /** Returns whether the link is its node's latest. */
    private synchronized boolean pass(NodeLink link, List<ToLeader> messages) {
        if (links.get(link.node()) != link) {
            return false;
        }
        heardAtMillis.put(link.node(), steadyMillis.getAsLong());
        ToLeader first = messages.get(0);
        if (engine == null) {
            if (first instanceof ToLeader.Attach attach) {
                waiting.put(link.node(), attach);
                Optional.ofNullable(census).ifPresent(this::count);
            }
            return true;
        }
        if (first instanceof ToLeader.Attach) {
            reported = null;
        }
        if (messages.size() > 1 || !(first instanceof ToLeader.Renew)) {
            engine.accept(leading -> leading.receive(link, messages));
        }
        return true;
    }

    private void count(Census running) {
        if (waiting.values().stream().anyMatch(attach -> attach.lease() != ToLeader.Attach.NEW_LEASE)) {
            running.result().complete(true);
        } else if (waiting.keySet().containsAll(running.members())) {
            running.result().complete(false);
        }
    }

    private void reportLostNodes() {
        if (engine == null) {
            return;
        }
        long silentSinceMillis = steadyMillis.getAsLong() - LOST_AFTER_MILLIS;
        // The news of a process's end may come after its successor has linked.
        Set<String> ended =
                gone.stream().filter(node -> !links.containsKey(node)).collect(Collectors.toSet());
        heardAtMillis.values().removeIf(atMillis -> atMillis <= silentSinceMillis);
        Set<String> live = new HashSet<>(heardAtMillis.keySet());
        live.removeAll(ended);
        LostNodes lost = leadsSinceMillis > silentSinceMillis ? new LostNodes(ended, true) : new LostNodes(live, false);
        if (!lost.equals(reported)) {
            reported = lost;
            engine.accept(leading -> leading.endLeases(lost::contains));
        }
    }
}
