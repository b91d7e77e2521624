package dev.waypost.broker.cluster;

import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.waypost.engine.api.fact.FeatureLevels;
import dev.waypost.engine.api.refusal.ReplyCode;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The membership of a broker that is in no cluster: it is its own leader, and refuses every change. */
public final class SingleNodeMembership implements Membership {
    public static final String NAME = "waypost";

    private final Supplier<@Nullable ResourceUsage> usage;

    public SingleNodeMembership(Supplier<@Nullable ResourceUsage> usage) {
        this.usage = usage;
    }

    @Override
    public ClusterView view() {
        return new ClusterView(
                NAME,
                List.of(new ClusterMember(NAME, "", ClusterMember.Role.LEADER, 0, FeatureLevels.MAX, usage.get())));
    }

    @Override
    public int commonFeatureLevel() {
        return FeatureLevels.MAX;
    }

    @Override
    public CompletableFuture<Void> add(String name, String address) {
        return refusal();
    }

    @Override
    public CompletableFuture<Void> remove(String name) {
        return refusal();
    }

    @Override
    public CompletableFuture<Void> transfer(@Nullable String name) {
        return refusal();
    }

    private static CompletableFuture<Void> refusal() {
        return failedFuture(ReplyCode.PRECONDITION_FAILED.because(
                "this broker is in no cluster: start it with node, peers and cluster-secret-file"));
    }
}
