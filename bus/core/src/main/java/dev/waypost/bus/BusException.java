package dev.waypost.bus;

import static java.util.Objects.requireNonNullElse;

/** The bus could not do what was asked. The message names the cause. */
public final class BusException extends RuntimeException {
    public BusException(String message) {
        super(message);
    }

    public BusException(String message, Throwable cause) {
        super(message + ": " + requireNonNullElse(cause.getMessage(), cause.toString()), cause);
    }
}
