package dev.waypost.engine.api.budget;

/** A value that is counted in the memory for state. */
public interface Sized {
    /** About the heap that it takes, with its entry in a table. */
    long memoryBytes();

    /** About the heap that a text takes. */
    static long bytesOf(String text) {
        return 48 + 2L * text.length();
    }
}
