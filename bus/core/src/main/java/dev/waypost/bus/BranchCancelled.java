package dev.waypost.bus;

/** It is too late for this try, or for this commit. Its transaction is rolled back. */
public final class BranchCancelled extends RuntimeException {
    BranchCancelled(String message) {
        super(message);
    }
}
