package dev.waypost.engine.api.admin;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Logins to the console. A session's id is a hash of the token that the browser holds. */
public interface ConsoleSessionAdmin {
    long LIFETIME_MILLIS = Duration.ofHours(12).toMillis();

    /** The session's user. Null if there is no such session, or it has expired. */
    @Nullable
    String userOf(String id, long nowMillis);

    /** Never refused for memory, since an operator must log in to free some. It closes the user's oldest session. */
    void open(String id, String user, long nowMillis);

    void close(String id);

    /** Until {@link #stopKeepingOnPasswordChange}, a new password does not end this session. */
    void keepOnPasswordChange(String id);

    void stopKeepingOnPasswordChange(String id);
}
