package dev.waypost.engine.api.refusal;

/** A queue or an exchange, as a refusal names it. */
public record ResourceName(String kind, String name, String virtualHost) {
    public static ResourceName queue(String name, String virtualHost) {
        return new ResourceName("queue", name, virtualHost);
    }

    public static ResourceName exchange(String name, String virtualHost) {
        return new ResourceName("exchange", name, virtualHost);
    }

    @Override
    public String toString() {
        return "%s '%s' in vhost '%s'".formatted(kind, name, virtualHost);
    }
}
