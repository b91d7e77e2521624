package dev.waypost.engine.api.definition;

/** The queue or exchange that a binding leads to, within its source's virtual host. */
public record BindingDestination(boolean isQueue, String name) {
    public static BindingDestination queue(String name) {
        return new BindingDestination(true, name);
    }

    public static BindingDestination exchange(String name) {
        return new BindingDestination(false, name);
    }
}
