package dev.waypost.bus.internal.codec;

/** This deployment cannot read the message's version. Another deployment may, so the message is retried. */
public final class UnknownVersionException extends RuntimeException {
    UnknownVersionException(String message) {
        super(message);
    }
}
