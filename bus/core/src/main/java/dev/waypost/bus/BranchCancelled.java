package dev.waypost.bus;

/** A branch was cancelled or timed out before its try or its commit. The transaction is rolled back. */
public final class BranchCancelled extends RuntimeException {
    BranchCancelled(String message) {
        super(message);
    }
}
