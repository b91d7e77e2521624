package dev.waypost.cluster.simulation;

import dev.waypost.cluster.connection.LeaderLink;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The links between the nodes' connection layers. Frames of different links arrive in any order. */
final class SimulatedNetwork {
    private final ClusterRunContext context;
    private final SteadyClock clock;
    private final List<SimulatedLink> links = new ArrayList<>();
    private final Map<SimulatedLayer, Long> nextLinkHeldUntilMillis = new HashMap<>();

    SimulatedNetwork(ClusterRunContext context, SteadyClock clock) {
        this.context = context;
        this.clock = clock;
    }

    SimulatedLink open(SimulatedLayer from, SimulatedLayer to, LeaderLink.Receiver receiver) {
        SimulatedLink link = new SimulatedLink(context, clock, from, to, receiver);
        Optional.ofNullable(nextLinkHeldUntilMillis.remove(from)).ifPresent(link.toLeader::holdUntil);
        links.add(link);
        return link;
    }

    List<SimulatedLink> linksInUse() {
        return links.stream().filter(link -> !link.isClosed()).toList();
    }

    void holdNextLink(SimulatedLayer from, long untilMillis) {
        nextLinkHeldUntilMillis.put(from, untilMillis);
    }

    /** A killed process's sockets are reset. Those of a machine that has lost its power just fall silent. */
    void processEnded(SimulatedLayer node, boolean resetsLinks) {
        for (SimulatedLink link : links) {
            if (link.from == node) {
                link.toNode.discard();
                link.toLeader.cut(resetsLinks);
                link.close();
            } else if (link.to == node) {
                link.toLeader.discard();
                link.toNode.cut(resetsLinks);
            }
        }
    }

    /** Delivers one frame, and returns false if none can be. */
    boolean step() {
        List<SimulatedLink.Pipe> ready = new ArrayList<>(0);
        for (SimulatedLink link : links) {
            if (link.toLeader.canDeliver()) {
                ready.add(link.toLeader);
            }
            if (link.toNode.canDeliver()) {
                ready.add(link.toNode);
            }
        }
        if (!ready.isEmpty()) {
            context.pick(ready).deliver();
            links.removeIf(SimulatedLink::isFinished);
        }
        return !ready.isEmpty();
    }
}
