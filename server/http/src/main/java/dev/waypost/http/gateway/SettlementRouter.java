package dev.waypost.http.gateway;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.waypost.broker.cluster.ClusterRpc;
import dev.waypost.http.route.HttpError;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.net.ConnectException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Takes acks and nacks to the nodes of a cluster that hold their leases. A receipt ends with "@" and that node. */
record SettlementRouter(ClusterRpc cluster, PullRegistry pulls) {
    private static final String SERVICE = "gateway-settlement";

    /** Longer than the other node waits for a leader. */
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    static String receiptSuffix(ClusterRpc cluster) {
        return "@" + cluster.node();
    }

    void serveOtherNodes() {
        cluster.serve(
                SERVICE,
                () -> request -> pulls.settle(Settlement.read(request))
                        .thenApply(stale -> new Encoder().list(stale, (receipt, out) -> out.text(receipt))));
    }

    /** Completes with the stale receipts, once the others are settled durably. */
    CompletableFuture<List<String>> settle(Settlement all) {
        CompletableFuture<List<String>> stale = completedFuture(List.of());
        Map<String, List<String>> byNode = all.receipts().stream().collect(Collectors.groupingBy(this::nodeOf));
        for (Map.Entry<String, List<String>> ofNode : byNode.entrySet()) {
            stale = stale.thenCombine(
                    settleOn(ofNode.getKey(), all.of(ofNode.getValue())),
                    (earlier, more) ->
                            Stream.concat(earlier.stream(), more.stream()).toList());
        }
        return stale;
    }

    private String nodeOf(String receipt) {
        int at = receipt.lastIndexOf('@');
        return at < 0 ? cluster.node() : receipt.substring(at + 1);
    }

    private CompletableFuture<List<String>> settleOn(String node, Settlement settlement) {
        if (node.equals(cluster.node())) {
            return pulls.settle(settlement);
        }
        return cluster.call(node, SERVICE, settlement.write(), TIMEOUT)
                .thenApply(answer -> answer.list(Decoder::text))
                // A node that has ended has lost its leases. One that cannot be reached may still hold them.
                .exceptionallyCompose(failure -> failure.getCause() instanceof ConnectException
                        ? completedFuture(settlement.receipts())
                        : failedFuture(
                                HttpError.outcomeUnknown("node " + node + " holds the lease, and has not answered")));
    }
}
