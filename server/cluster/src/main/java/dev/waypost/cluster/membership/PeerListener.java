package dev.waypost.cluster.membership;

/** Hears what a {@link PeerMonitor} finds. It is called on one network thread, in order, and must not block. */
public interface PeerListener {
    /** A peer has answered, or has sent its status again, as it does at each change and twice a second. */
    default void onStatus(String node, NodeStatus status) {}

    /** The link to a peer was reset, or has been closed for its silence. The peer may well be running. */
    default void onReset(String node) {}

    /**
     * A peer's process has ended: it answers as a new process, or its link was reset and its port then refused. A peer
     * that is frozen or cut off, or whose machine is down, is not reported until it answers again.
     *
     * @param incarnation of the process that has ended
     */
    default void onGone(String node, long incarnation) {}
}
