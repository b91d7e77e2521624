package dev.waypost.cluster.membership;

import dev.waypost.cluster.peer.LinkPurpose;
import dev.waypost.cluster.peer.PeerConnector;
import dev.waypost.cluster.peer.PeerReply;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.io.IOException;
import java.util.List;

/**
 * A node's answer to a peer that asks for its status.
 *
 * @param cluster the cluster's id; empty if the node is in no cluster
 * @param peers the names in its {@code peers} setting
 * @param leader empty if it knows no leader
 */
public record NodeStatus(String cluster, boolean hasData, List<String> peers, String leader, String leaderAddress) {
    static NodeStatus request(PeerConnector connector, String name) throws IOException {
        PeerReply reply = connector.call(name, LinkPurpose.STATUS);
        reply.link().close();
        Decoder in = reply.content();
        return new NodeStatus(in.text(), in.flag(), in.list(Decoder::text), in.text(), in.text());
    }

    public Encoder write() {
        return new Encoder()
                .text(cluster)
                .flag(hasData)
                .list(peers, (peer, out) -> out.text(peer))
                .text(leader)
                .text(leaderAddress);
    }

    boolean isInCluster() {
        return !cluster.isEmpty();
    }
}
