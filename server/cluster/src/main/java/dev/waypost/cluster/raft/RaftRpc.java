package dev.waypost.cluster.raft;

import java.io.IOException;

/** The requests between two nodes' Raft servers. A frame is one of these codes, and then the request. */
enum RaftRpc {
    VOTE(1),
    APPEND(2),
    START_ELECTION(3),
    /** Sent in place of a snapshot, when the leader's log begins after what it believes the follower to have. */
    COMMIT_INDEX(4);

    static final byte DONE = 0;
    static final byte FAILED = 1;

    final byte code;

    RaftRpc(int code) {
        this.code = (byte) code;
    }

    static RaftRpc of(byte code) throws IOException {
        for (RaftRpc rpc : values()) {
            if (rpc.code == code) {
                return rpc;
            }
        }
        throw new IOException("request " + code + " is from a later Waypost");
    }
}
