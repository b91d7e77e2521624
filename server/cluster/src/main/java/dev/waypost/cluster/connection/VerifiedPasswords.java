package dev.waypost.cluster.connection;

import dev.waypost.engine.api.access.User;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Output;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * A {@link PasswordHash} remembers the password that matched it, which spares later logins the slow hash. The leader
 * sends a new copy for each login, so this puts the earlier copy in its place for as long as the password is unchanged.
 */
final class VerifiedPasswords {
    private static final int MAX_USERS = 4096;

    /** The least recently used first. */
    private final Map<String, User> byName = new LinkedHashMap<>(16, 0.75f, true);

    Output reuseIn(Output output) {
        return output.event() instanceof Event.UserFound found && found.user() != null
                ? new Output(output.channel(), output.correlation(), new Event.UserFound(reuseIn(found.user())))
                : output;
    }

    private synchronized User reuseIn(User sent) {
        User known = byName.merge(sent.name(), sent, (earlier, now) -> earlier.hasPasswordOf(now) ? earlier : now);
        if (byName.size() > MAX_USERS) {
            byName.remove(byName.keySet().iterator().next());
        }
        return new User(sent.name(), known.password(), sent.tags());
    }
}
