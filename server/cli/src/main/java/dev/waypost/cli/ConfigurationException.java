package dev.waypost.cli;

/** A setting is wrong. The message is one line that says which, where it came from, and why. */
final class ConfigurationException extends RuntimeException {
    ConfigurationException(String message) {
        super(message);
    }
}
