package dev.waypost.cluster.peer;

/** What a link between nodes is for. It is sent by name, so that an older node can refuse a newer purpose. */
public enum LinkPurpose {
    STATUS,
    RPC,
    RAFT,
    COPY,
    REPAIR,
    CONNECTIONS
}
