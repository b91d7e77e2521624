package dev.waypost.http.rates;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.waypost.broker.cluster.ClusterRpc;
import dev.waypost.broker.cluster.RpcStream;
import dev.waypost.store.codec.Encoder;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Keeps a copy of the leader's samples on a follower, so that the charts go on if that node takes the lead. */
public record SampleCopier(ClusterRpc cluster, RateSampler sampler, Vertx timers) {
    private static final String SERVICE = "chart-samples";

    /** Often enough that few samples are lost with a leader. */
    private static final long INTERVAL_MILLIS = RateSampler.INTERVAL_MILLIS / 2;

    public void start() {
        cluster.serve(SERVICE, () -> request -> completedFuture(oldestAfter(request.number())));
        copyPeriodically();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A failure only means that there is no leader now.
    private void copyPeriodically() {
        CompletableFuture<?> copied = cluster.isLeader()
                ? completedFuture(null)
                : cluster.openToLeader(SERVICE)
                        .thenCompose(leader -> copyMissing(leader).whenComplete((all, failure) -> leader.close()));
        copied.whenComplete((all, failure) -> timers.setTimer(INTERVAL_MILLIS, due -> copyPeriodically()));
    }

    private CompletableFuture<Boolean> copyMissing(RpcStream leader) {
        List<ChartSample> own = sampler.rates().samples();
        long latestMillis = own.isEmpty() ? 0 : own.get(own.size() - 1).atMillis();
        return leader.call(new Encoder().number(latestMillis)).thenCompose(answer -> {
            ChartSample next = answer.optional(ChartSample::read);
            return next != null && sampler.add(next) ? copyMissing(leader) : completedFuture(true);
        });
    }

    private Encoder oldestAfter(long atMillis) {
        ChartSample found = sampler.rates().samples().stream()
                .filter(sample -> sample.atMillis() > atMillis)
                .findFirst()
                .orElse(null);
        return new Encoder().optional(found, ChartSample::write);
    }
}
