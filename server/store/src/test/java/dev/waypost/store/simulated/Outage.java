package dev.waypost.store.simulated;

/** Ends the operation during which the power failed or the process died, and every one after it. */
public final class Outage extends RuntimeException {
    Outage() {
        super("the simulated machine is down", null, false, false);
    }
}
