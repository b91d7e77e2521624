package dev.waypost;

import dev.waypost.broker.cluster.ClusterSettings;
import dev.waypost.broker.cluster.NodeAddress;
import dev.waypost.broker.tls.KeyStores;
import dev.waypost.broker.tls.PemFile;
import dev.waypost.broker.tls.TlsSettings;
import dev.waypost.engine.api.fact.FeatureLevels;
import java.nio.file.Path;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The cluster settings that a builder has collected. They are validated together, when the node starts. */
final class ClusterOptions {
    final SortedMap<String, NodeAddress> peers = new TreeMap<>();

    long keptLogBytes = 1L << 30;
    int maxFeatureLevel = FeatureLevels.MAX;

    @Nullable
    String node;

    @Nullable
    String secret;

    @Nullable
    Path tlsCertificate;

    @Nullable
    Path tlsKey;

    @Nullable
    Path tlsCa;

    void addPeer(String name, String address) {
        if (peers.putIfAbsent(ClusterSettings.checkName(name), NodeAddress.parse(address)) != null) {
            throw new IllegalArgumentException("peers names " + name + " twice");
        }
        if (peers.size() > ClusterSettings.MAX_NODES) {
            throw new IllegalArgumentException("peers names more than " + ClusterSettings.MAX_NODES + " nodes");
        }
        if (Set.copyOf(peers.values()).size() < peers.size()) {
            throw new IllegalArgumentException("peers has the address " + peers.get(name) + " twice");
        }
    }

    /** Returns null for a single broker. Incomplete settings are an error, so that no node starts alone by mistake. */
    @Nullable
    ClusterSettings load() {
        TlsSettings tls = loadTls();
        if (node == null && peers.isEmpty() && secret == null && tls == null) {
            return null;
        }
        if (node == null || peers.isEmpty() || secret == null) {
            throw new IllegalArgumentException("a cluster needs node, peers and cluster-secret-file, and %s is missing"
                    .formatted(node == null ? "node" : peers.isEmpty() ? "peers" : "cluster-secret-file"));
        }
        if (!peers.containsKey(node)) {
            throw new IllegalArgumentException(
                    "node %s must be one of peers, which are %s".formatted(node, String.join(", ", peers.keySet())));
        }
        return new ClusterSettings(node, new TreeMap<>(peers), secret, tls, keptLogBytes, maxFeatureLevel);
    }

    private @Nullable TlsSettings loadTls() {
        if (tlsCertificate == null && tlsKey == null && tlsCa == null) {
            return null;
        }
        if (tlsCertificate == null || tlsCa == null) {
            throw new IllegalArgumentException("TLS between nodes needs cluster-tls-certificate and cluster-tls-ca");
        }
        PemFile chain = PemFile.read("cluster-tls-certificate", tlsCertificate);
        return new TlsSettings(
                KeyStores.identity(chain, tlsKey == null ? chain : PemFile.read("cluster-tls-key", tlsKey), null),
                KeyStores.trust(PemFile.read("cluster-tls-ca", tlsCa)),
                true,
                false);
    }
}
