package dev.waypost.cluster.raft;

import java.io.IOException;

/** The requests between two nodes' Raft servers. A frame is one of these codes, and then the request. */
enum Ask {
    VOTE(1),
    APPEND(2),
    STAND_FOR_ELECTION(3),
    /** Sent in place of a snapshot, when the leader's log begins after what it believes the follower to have. */
    HOW_FAR(4);

    static final byte DONE = 0;
    static final byte FAILED = 1;

    final byte code;

    Ask(int code) {
        this.code = (byte) code;
    }

    static Ask of(byte code) throws IOException {
        for (Ask ask : values()) {
            if (ask.code == code) {
                return ask;
            }
        }
        throw new IOException("request " + code + " is from a later Waypost");
    }
}
