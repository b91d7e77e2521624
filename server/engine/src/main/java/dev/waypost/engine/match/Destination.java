package dev.waypost.engine.match;

/** The queue or exchange that a binding leads to, within its source's virtual host. */
public record Destination(boolean isQueue, String name) {
    public static Destination queue(String name) {
        return new Destination(true, name);
    }

    public static Destination exchange(String name) {
        return new Destination(false, name);
    }
}
