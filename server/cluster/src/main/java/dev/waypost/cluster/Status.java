package dev.waypost.cluster;

import dev.waypost.broker.cluster.Address;
import dev.waypost.cluster.wire.Answer;
import dev.waypost.cluster.wire.Purpose;
import dev.waypost.cluster.wire.Switchboard;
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
record Status(String cluster, boolean hasData, List<String> peers, String leader, String leaderAddress) {
    static Status ask(Switchboard switchboard, String name, Address address) throws IOException {
        Answer answer = switchboard.call(name, address, Purpose.STATUS, new Encoder());
        answer.link().close();
        Decoder in = answer.content();
        return new Status(in.text(), in.flag(), in.list(Decoder::text), in.text(), in.text());
    }

    Encoder write() {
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
