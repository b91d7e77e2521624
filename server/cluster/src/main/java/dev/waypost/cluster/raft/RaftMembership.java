package dev.waypost.cluster.raft;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.alipay.sofa.jraft.Node;
import com.alipay.sofa.jraft.conf.Configuration;
import dev.waypost.broker.cluster.NodeAddress;
import dev.waypost.cluster.log.JournalLog;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

/** Changes the members, and notices when this node has stopped being one. Thread-safe, but for {@link #tick}. */
final class RaftMembership {
    private static final Duration NEWCOMER_TIMEOUT = Duration.ofSeconds(15);

    private final String self;
    private final Node node;
    private final JournalLog log;
    private final RaftTransport transport;
    private final PolledConditions conditions;

    private volatile boolean wasMember;
    private volatile boolean isRemoved;

    RaftMembership(String self, Node node, JournalLog log, RaftTransport transport, PolledConditions conditions) {
        this.self = self;
        this.node = node;
        this.log = log;
        this.transport = transport;
        this.conditions = conditions;
    }

    /** False while the node is being added. */
    boolean wasMember() {
        return wasMember;
    }

    boolean isRemoved() {
        return isRemoved;
    }

    /** A node that was away when it was removed hears of it from the leader. */
    void markRemoved() {
        isRemoved = true;
    }

    /** Whether the log names a node neither in its latest members nor in its committed ones. */
    boolean excludes(String name) {
        return !log.members().include(name) && !log.committedMark().members().containsKey(name);
    }

    /** The library gives a newcomer little time to answer, so its link comes first. */
    CompletableFuture<Void> change(Map<String, NodeAddress> members) {
        Set<String> newcomers = new HashSet<>(members.keySet());
        newcomers.removeAll(log.members().current().keySet());
        transport.invite(newcomers);
        BooleanSupplier areLinked =
                () -> newcomers.stream().map(transport::link).allMatch(RaftLink::isOpen);
        BooleanSupplier isCommitted =
                () -> log.committedMark().members().keySet().equals(members.keySet());
        return conditions
                .when(areLinked)
                .completeOnTimeout(null, NEWCOMER_TIMEOUT.toMillis(), MILLISECONDS)
                .thenCompose(linked -> changePeers(members))
                .thenCompose(changed -> conditions.when(isCommitted))
                .whenComplete((done, failure) -> transport.invite(Set.of()));
    }

    void tick() {
        if (log.committedMark().members().containsKey(self)) {
            wasMember = true;
        } else if (wasMember) {
            isRemoved = true;
        }
    }

    private CompletableFuture<Void> changePeers(Map<String, NodeAddress> members) {
        CompletableFuture<Void> changed = new CompletableFuture<>();
        // The library calls a newcomer before it listens for that node to catch up. If the answer came in between, an
        // idle cluster would wait for ever.
        transport.holdAnswersDuring(() -> node.changePeers(new Configuration(PeerIds.of(members)), status -> {
            if (status.isOk()) {
                changed.complete(null);
            } else {
                changed.completeExceptionally(new IOException(status.getErrorMsg()));
            }
        }));
        return changed;
    }
}
