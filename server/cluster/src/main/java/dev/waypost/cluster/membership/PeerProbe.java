package dev.waypost.cluster.membership;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waypost.broker.cluster.NodeAddress;
import dev.waypost.broker.cluster.PeerReachability;
import dev.waypost.cluster.peer.LinkPurpose;
import dev.waypost.cluster.peer.PeerConnector;
import dev.waypost.store.codec.Encoder;
import io.netty.channel.EventLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;

/**
 * Finds out which peers this node reaches while there is no leader to track that. It probes in the background, so that
 * a health check never waits for a frozen node.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failure is the result; the probing ends with the loop.
public final class PeerProbe {
    private static final long INTERVAL_MILLIS = 500;

    private final PeerConnector connector;
    private final EventLoop loop;
    private final Set<String> beingAsked = ConcurrentHashMap.newKeySet();
    private final Map<String, Boolean> answersByNode = new ConcurrentSkipListMap<>();

    public PeerProbe(PeerConnector connector, EventLoop loop) {
        this.connector = connector;
        this.loop = loop;
    }

    /** The supplier gives the nodes to ask at that moment. */
    public void start(Supplier<Set<String>> nodes) {
        loop.scheduleWithFixedDelay(() -> askAll(nodes.get()), 0, INTERVAL_MILLIS, MILLISECONDS);
    }

    public PeerReachability reachability() {
        List<String> reachable = new ArrayList<>();
        List<String> unreachable = new ArrayList<>();
        answersByNode.forEach((node, answers) -> (answers ? reachable : unreachable).add(node));
        return new PeerReachability(reachable, unreachable);
    }

    private void askAll(Set<String> nodes) {
        answersByNode.keySet().retainAll(nodes);
        nodes.forEach(this::ask);
    }

    private void ask(String node) {
        NodeAddress address = connector.addresses().find(node);
        if (address == null) {
            answersByNode.put(node, false);
        } else if (beingAsked.add(node)) {
            connector
                    .callOn(loop, node, address, LinkPurpose.STATUS, new Encoder())
                    .thenAccept(reply -> reply.link().close())
                    .whenComplete((closed, failure) -> {
                        answersByNode.put(node, failure == null);
                        beingAsked.remove(node);
                    });
        }
    }
}
