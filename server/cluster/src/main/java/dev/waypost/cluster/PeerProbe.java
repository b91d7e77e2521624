package dev.waypost.cluster;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waypost.broker.cluster.Address;
import dev.waypost.cluster.forward.Reachability;
import dev.waypost.cluster.raft.Raft;
import dev.waypost.cluster.wire.Purpose;
import dev.waypost.store.codec.Encoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;
import org.apache.ratis.thirdparty.io.netty.channel.EventLoop;

/**
 * Finds out which peers this node reaches while there is no leader to track that. It probes in the background, so that
 * a health check never waits for a frozen node.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failure is the result; the probing ends with the loop.
final class PeerProbe {
    private static final long INTERVAL_MILLIS = 500;

    private final Raft.Wiring wiring;
    private final EventLoop loop;
    private final Set<String> beingAsked = ConcurrentHashMap.newKeySet();
    private final Map<String, Boolean> answersByNode = new ConcurrentSkipListMap<>();

    PeerProbe(Raft.Wiring wiring, EventLoop loop) {
        this.wiring = wiring;
        this.loop = loop;
    }

    /** The supplier gives the nodes to ask at that moment. */
    void start(Supplier<Set<String>> nodes) {
        loop.scheduleWithFixedDelay(() -> askAll(nodes.get()), 0, INTERVAL_MILLIS, MILLISECONDS);
    }

    Reachability reachability() {
        List<String> reachable = new ArrayList<>();
        List<String> unreachable = new ArrayList<>();
        answersByNode.forEach((node, answers) -> (answers ? reachable : unreachable).add(node));
        return new Reachability(reachable, unreachable);
    }

    private void askAll(Set<String> nodes) {
        answersByNode.keySet().retainAll(nodes);
        nodes.forEach(this::ask);
    }

    private void ask(String node) {
        Address address = wiring.addresses().find(node);
        if (address == null) {
            answersByNode.put(node, false);
        } else if (beingAsked.add(node)) {
            wiring.switchboard()
                    .callOn(loop, node, address, Purpose.STATUS, new Encoder())
                    .thenAccept(answer -> answer.link().close())
                    .whenComplete((closed, failure) -> {
                        answersByNode.put(node, failure == null);
                        beingAsked.remove(node);
                    });
        }
    }
}
