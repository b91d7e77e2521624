package dev.waypost.cluster.folder;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.UUID;

/**
 * The cluster and the node that a data folder belongs to.
 *
 * @param isFounding the node has founded the cluster, and has not yet added all its peers
 */
public record NodeIdentity(UUID cluster, String node, boolean isFounding) {
    static NodeIdentity read(Decoder in) {
        return new NodeIdentity(UUID.fromString(in.text()), in.text(), in.flag());
    }

    Encoder write() {
        return new Encoder().text(cluster.toString()).text(node).flag(isFounding);
    }
}
