package dev.waypost.bench.cluster;

/** One direction of a {@link Link}. While it is blocked, bytes wait, as they do when a network drops packets. */
final class Valve {
    private boolean isShut;

    synchronized void shut() {
        isShut = true;
    }

    synchronized void open() {
        isShut = false;
        notifyAll();
    }

    synchronized void awaitOpen() throws InterruptedException {
        while (isShut) {
            wait();
        }
    }
}
