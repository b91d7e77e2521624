package dev.waypost.cluster;

import java.io.IOException;

/** Stops a node that is no member any more. To its clients that is an operator's doing, and no internal error. */
final class NodeRemovedException extends IOException {
    static final String REASON = "this node has been removed from the cluster";

    NodeRemovedException() {
        super(REASON);
    }
}
