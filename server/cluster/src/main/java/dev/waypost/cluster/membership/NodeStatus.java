package dev.waypost.cluster.membership;

import dev.waypost.broker.cluster.ResourceUsage;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a node tells its peers about itself. A later version may add fields at the end.
 *
 * @param incarnation a random number that tells this start of the node from any other
 * @param cluster the cluster's id; empty if the node is in no cluster
 * @param peers the names in its {@code peers} setting
 * @param leader empty if it knows no leader
 * @param featureLevel of its data; 0 until it has opened that
 * @param maxFeatureLevel the highest that its version follows
 * @param usage null until it has opened its data
 */
public record NodeStatus(
        long incarnation,
        String cluster,
        boolean hasData,
        List<String> peers,
        String leader,
        String leaderAddress,
        int featureLevel,
        int maxFeatureLevel,
        @Nullable ResourceUsage usage) {
    static NodeStatus read(Decoder in) {
        return new NodeStatus(
                in.number(),
                in.text(),
                in.flag(),
                in.list(Decoder::text),
                in.text(),
                in.text(),
                in.smallNumber(),
                in.smallNumber(),
                in.flag() ? ResourceUsage.read(in.nested()) : null);
    }

    Encoder write() {
        Encoder out = new Encoder()
                .number(incarnation)
                .text(cluster)
                .flag(hasData)
                .list(peers, (peer, item) -> item.text(peer))
                .text(leader)
                .text(leaderAddress)
                .number(featureLevel)
                .number(maxFeatureLevel)
                .flag(usage != null);
        return usage == null ? out : out.nested(usage.write());
    }

    boolean isInCluster() {
        return !cluster.isEmpty();
    }
}
