package dev.waypost.bus;

/** This deployment cannot read the message's version. Another deployment may, so the message is retried. */
final class UnknownVersion extends RuntimeException {
    UnknownVersion(String message) {
        super(message);
    }
}
