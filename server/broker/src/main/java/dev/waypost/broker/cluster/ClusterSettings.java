package dev.waypost.broker.cluster;

import dev.waypost.broker.tls.TlsSettings;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * What a node of a cluster is started with.
 *
 * @param peers by name, this node among them
 * @param tls null if the secret alone secures the links between nodes
 * @param keptLogBytes how much of the replicated log is kept for a node that is away
 * @param maxFeatureLevel lower or higher than this version's only in tests
 */
public record ClusterSettings(
        String node,
        SortedMap<String, NodeAddress> peers,
        String secret,
        @Nullable TlsSettings tls,
        long keptLogBytes,
        int maxFeatureLevel) {
    public static final int MAX_NODES = 9;
    public static final int MIN_SECRET_LENGTH = 16;

    /** The subfolder of a data folder in which a node keeps the cluster's own files. */
    public static final String FOLDER = "cluster";

    /** The file in that subfolder that marks the data folder as a cluster member's. */
    public static final String IDENTITY_FILE = "identity";

    public static String checkName(String name) {
        if (!name.matches("[A-Za-z0-9][\\w.-]{0,62}")) {
            throw new IllegalArgumentException(
                    "a node's name has up to 63 letters, digits, dots, dashes and underscores, and starts with a"
                            + " letter or digit");
        }
        return name;
    }

    /** Leaves out the secret. */
    @Override
    public String toString() {
        return node + " of " + peers;
    }
}
