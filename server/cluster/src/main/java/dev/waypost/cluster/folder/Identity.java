package dev.waypost.cluster.folder;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.UUID;

/**
 * Which node of which cluster a data folder is.
 *
 * @param isFounding it has begun the cluster, and has not yet added the others
 */
public record Identity(UUID cluster, String node, boolean isFounding) {
    static Identity read(Decoder in) {
        return new Identity(UUID.fromString(in.text()), in.text(), in.flag());
    }

    Encoder write() {
        return new Encoder().text(cluster.toString()).text(node).flag(isFounding);
    }
}
