package dev.waypost.spring.internal.subscription;

/** A payload has failed its validation. No retry would change that, so it goes to the dead queue at once. */
final class InvalidPayload extends RuntimeException {
    InvalidPayload(String violations) {
        super("The payload is not valid: " + violations);
    }
}
