package dev.waypost.bench.cluster;

/** One direction of a {@link ProxyLink}. While it is blocked, bytes wait, as they do when a network drops packets. */
public final class LinkDirection {
    private long allowedBytes = Long.MAX_VALUE;

    void block() {
        blockAfter(0);
    }

    /** The read that uses up the bytes still passes whole. */
    public synchronized void blockAfter(long bytes) {
        allowedBytes = bytes;
    }

    public synchronized boolean isBlocked() {
        return allowedBytes <= 0;
    }

    public synchronized void unblock() {
        allowedBytes = Long.MAX_VALUE;
        notifyAll();
    }

    synchronized void awaitPassage(int bytes) throws InterruptedException {
        while (isBlocked()) {
            wait();
        }
        allowedBytes -= bytes;
    }
}
