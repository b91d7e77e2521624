package dev.waypost.http.gateway;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.waypost.broker.cluster.ClusterRpc;
import dev.waypost.engine.api.budget.FairShareSlots;
import dev.waypost.engine.api.client.Event;
import dev.waypost.http.bridge.LocalConsumer;
import dev.waypost.http.bridge.NodeMessaging;
import dev.waypost.http.bridge.SerialThread;
import dev.waypost.http.route.HttpError;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * This node's pulls that are waiting or hold leases. They are in memory only, so a restart requeues their messages.
 * Owned by the HTTP consumers' thread.
 */
final class PullRegistry {
    private final NodeMessaging node;
    private final SerialThread thread;
    private final int maxPulls;
    private final FairShareSlots slots;
    private final Map<Pull, String> hostsByPull = new HashMap<>();
    private final Map<String, Pull> byReceipt = new HashMap<>();

    PullRegistry(NodeMessaging node, SerialThread thread) {
        this.node = node;
        this.thread = thread;
        this.maxPulls = node.engine().settings().maxConnections();
        this.slots = new FairShareSlots(maxPulls);
    }

    /** Callable from any thread. A client that disconnects before it has the reply takes no message. */
    CompletableFuture<Pull.Lease> pull(Pull.Owner owner, Pull.Options options, CompletableFuture<Void> disconnected) {
        CompletableFuture<Pull.Lease> answer = new CompletableFuture<>();
        thread.execute(() -> {
            if (!slots.tryTake(owner.virtualHost())) {
                answer.completeExceptionally(HttpError.unavailable(
                        "%d pulls are waiting or hold leases already (max-connections)".formatted(maxPulls)));
                return;
            }
            Pull pull = new Pull(owner, options, answer, this, node.clients(), thread);
            hostsByPull.put(pull, owner.virtualHost());
            thread.whenDone(disconnected, pull::close);
        });
        return answer;
    }

    /** Callable from any thread. Completes with the stale receipts, once the other acks or nacks are durable. */
    CompletableFuture<List<String>> settle(Settlement settlement) {
        Function<List<String>, CompletableFuture<List<String>>> settleAll = given -> {
            List<String> stale = new ArrayList<>();
            List<CompletableFuture<?>> settlements = new ArrayList<>();
            for (String receipt : given) {
                Pull pull = byReceipt.get(receipt);
                if (pull != null && pull.isOwnedBy(settlement.owner())) {
                    settlements.add(settlement.applyTo(pull, receipt));
                } else {
                    stale.add(receipt);
                }
            }
            return CompletableFuture.allOf(settlements.toArray(CompletableFuture<?>[]::new))
                    .thenApply(durable -> stale);
        };
        return node.unknownIfCutOff(completedFuture(settlement.receipts()).thenComposeAsync(settleAll, thread));
    }

    String receiptOf(Event.Delivered delivery) {
        ClusterRpc cluster = node.cluster();
        return LocalConsumer.receiptOf(delivery) + (cluster == null ? "" : SettlementRouter.receiptSuffix(cluster));
    }

    void addReceipt(String receipt, Pull pull) {
        byReceipt.put(receipt, pull);
    }

    void removeReceipt(String receipt) {
        byReceipt.remove(receipt);
    }

    void remove(Pull pull) {
        Optional.ofNullable(hostsByPull.remove(pull)).ifPresent(slots::release);
    }
}
