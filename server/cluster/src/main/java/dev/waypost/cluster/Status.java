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
 * What a node tells another that asks.
 *
 * @param cluster empty if it is in none
 * @param peers the names in its setting of that name
 * @param leader empty if it knows none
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
