package dev.waypost.store.simulated;

/** Thrown by the disk operation during which the power failed or the process died, and by every later operation. */
public final class Outage extends RuntimeException {
    Outage() {
        super("the simulated machine is down", null, false, false);
    }
}
