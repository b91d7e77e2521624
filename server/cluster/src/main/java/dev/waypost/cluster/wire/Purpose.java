package dev.waypost.cluster.wire;

/** What a link between nodes is for. It is sent by name, so that an older node can refuse a newer purpose. */
public enum Purpose {
    STATUS,
    RAFT,
    COPY,
    CLIENT
}
