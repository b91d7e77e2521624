package dev.waypost.cluster.peer;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * What a calling node says first, once the link is secure.
 *
 * @param cluster empty if it belongs to none yet
 */
record PeerHello(int version, String from, String to, String cluster, String purpose) {
    static final int VERSION = 2;

    static PeerHello read(Decoder in) {
        return new PeerHello(in.smallNumber(), in.text(), in.text(), in.text(), in.text());
    }

    Encoder write() {
        return new Encoder().number(version).text(from).text(to).text(cluster).text(purpose);
    }

    /** Why the node with this name and cluster must refuse the call, if it must. */
    @Nullable
    String refusalReason(String ownName, String ownCluster) {
        if (version != VERSION) {
            return "%s speaks version %d between nodes, and %s version %d".formatted(from, version, ownName, VERSION);
        }
        if (!to.equals(ownName)) {
            return "%s has the address of %s for %s".formatted(from, ownName, to);
        }
        if (!cluster.isEmpty() && !ownCluster.isEmpty() && !cluster.equals(ownCluster)) {
            return "%s and %s belong to different clusters".formatted(from, ownName);
        }
        return null;
    }
}
