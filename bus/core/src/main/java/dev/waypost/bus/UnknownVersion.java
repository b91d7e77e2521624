package dev.waypost.bus;

/** The message is sound, but this deployment cannot read its version. Another may, so it is retried. */
final class UnknownVersion extends RuntimeException {
    UnknownVersion(String message) {
        super(message);
    }
}
