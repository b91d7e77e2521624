package dev.waypost.bench.cluster;

/** One direction of a {@link ProxyLink}. While it is blocked, bytes wait, as they do when a network drops packets. */
final class LinkDirection {
    private boolean isBlocked;

    synchronized void block() {
        isBlocked = true;
    }

    synchronized void unblock() {
        isBlocked = false;
        notifyAll();
    }

    synchronized void awaitUnblocked() throws InterruptedException {
        while (isBlocked) {
            wait();
        }
    }
}
