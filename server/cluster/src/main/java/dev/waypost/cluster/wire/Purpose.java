package dev.waypost.cluster.wire;

/** What a connection between nodes is for. It goes by name, so that an older node can refuse a newer purpose. */
public enum Purpose {
    STATUS,
    RAFT,
    COPY,
    CLIENT
}
