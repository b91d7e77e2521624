package dev.waypost.engine.refusal;

/** A queue or an exchange, as a refusal names it. */
public record Resource(String kind, String name, String virtualHost) {
    public static Resource queue(String name, String virtualHost) {
        return new Resource("queue", name, virtualHost);
    }

    public static Resource exchange(String name, String virtualHost) {
        return new Resource("exchange", name, virtualHost);
    }

    @Override
    public String toString() {
        return "%s '%s' in vhost '%s'".formatted(kind, name, virtualHost);
    }
}
