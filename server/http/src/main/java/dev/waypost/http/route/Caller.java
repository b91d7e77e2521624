package dev.waypost.http.route;

import java.util.List;
import java.util.Set;

/** The user behind a request as it arrived, and the virtual hosts where they have any permissions. */
public record Caller(String name, List<String> tags, Set<String> virtualHosts) {
    public boolean is(AccessLevel access) {
        return access.allows(tags);
    }

    public boolean mayUse(String virtualHost) {
        return virtualHosts.contains(virtualHost);
    }

    public void requireUse(String virtualHost) {
        if (!mayUse(virtualHost)) {
            throw HttpError.refused("user '%s' has no permissions in vhost '%s'".formatted(name, virtualHost));
        }
    }

    /** Whether the user may see a virtual host's queues, exchanges, bindings and policies. */
    public boolean mayList(String virtualHost) {
        return is(AccessLevel.ADMINISTRATOR) || mayUse(virtualHost);
    }

    /** Whether the user may see that a virtual host exists, and how busy it is. */
    public boolean maySee(String virtualHost) {
        return is(AccessLevel.MONITORING) || mayUse(virtualHost);
    }
}
