package dev.waypost;

/** A broker could not start, or had to stop. The message is one line that names the cause. */
public final class WaypostException extends RuntimeException {
    WaypostException(String message, Throwable cause) {
        super(message, cause);
    }
}
