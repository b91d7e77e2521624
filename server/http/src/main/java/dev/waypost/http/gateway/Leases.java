package dev.waypost.http.gateway;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.waypost.broker.Backstage;
import dev.waypost.engine.budget.Slots;
import dev.waypost.http.consumer.SerialThread;
import dev.waypost.http.route.HttpError;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;

/**
 * The pulls that are waiting or hold leases. They are in memory only, so a restart requeues their messages. Owned by
 * the HTTP consumers' thread.
 */
final class Leases {
    private final Backstage backstage;
    private final SerialThread thread;
    private final int maxPulls;
    private final Slots slots;
    private final Map<Pull, String> hostsByPull = new HashMap<>();
    private final Map<String, Pull> byReceipt = new HashMap<>();

    Leases(Backstage backstage, SerialThread thread) {
        this.backstage = backstage;
        this.thread = thread;
        this.maxPulls = backstage.settings().maxConnections();
        this.slots = new Slots(maxPulls);
    }

    /** Callable from any thread. A client that disconnects before it has the reply takes no message. */
    CompletableFuture<Pull.Lease> pull(Pull.Claimant claimant, Pull.Terms terms, CompletableFuture<Void> gone) {
        CompletableFuture<Pull.Lease> answer = new CompletableFuture<>();
        thread.execute(() -> {
            if (!slots.tryTake(claimant.virtualHost())) {
                answer.completeExceptionally(HttpError.unavailable(
                        "%d pulls are waiting or hold leases already (max-connections)".formatted(maxPulls)));
                return;
            }
            Pull pull = new Pull(claimant, terms, answer, this, backstage, thread);
            hostsByPull.put(pull, claimant.virtualHost());
            thread.whenDone(gone, pull::end);
        });
        return answer;
    }

    /** Callable from any thread. Completes with the stale receipts, once the other acks or nacks are durable. */
    CompletableFuture<List<String>> settle(
            Pull.Claimant claimant, Set<String> receipts, BiFunction<Pull, String, CompletableFuture<?>> verdict) {
        return completedFuture(receipts)
                .thenComposeAsync(
                        given -> {
                            List<String> stale = new ArrayList<>();
                            List<CompletableFuture<?>> verdicts = new ArrayList<>();
                            for (String receipt : given) {
                                Pull pull = byReceipt.get(receipt);
                                if (pull != null && pull.isOf(claimant)) {
                                    verdicts.add(verdict.apply(pull, receipt));
                                } else {
                                    stale.add(receipt);
                                }
                            }
                            return CompletableFuture.allOf(verdicts.toArray(CompletableFuture<?>[]::new))
                                    .thenApply(durable -> stale);
                        },
                        thread);
    }

    void remember(String receipt, Pull pull) {
        byReceipt.put(receipt, pull);
    }

    void forget(String receipt) {
        byReceipt.remove(receipt);
    }

    void ended(Pull pull) {
        Optional.ofNullable(hostsByPull.remove(pull)).ifPresent(slots::release);
    }
}
