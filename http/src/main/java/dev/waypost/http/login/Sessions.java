package dev.waypost.http.login;

import dev.waypost.engine.access.User;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The console's logins, by the random token in their cookies. They end with the broker. */
final class Sessions {
    static final Duration LIFETIME = Duration.ofHours(12);
    static final int MAX_FOR_A_USER = 100;

    private static final int TOKEN_BYTES = 32;

    private final SecureRandom random = new SecureRandom();
    private final InstantSource clock;
    /** Oldest first. */
    private final Map<String, Session> byToken = new LinkedHashMap<>();

    /**
     * One login.
     *
     * @param mayChangePassword it is doing something that may give its own user a new password
     */
    record Session(User user, Instant end, boolean mayChangePassword) {
        /** A new password ends the sessions of the old one. */
        boolean isStillOf(User current) {
            return mayChangePassword
                    || Arrays.equals(user.password().bytes(), current.password().bytes());
        }
    }

    Sessions(InstantSource clock) {
        this.clock = clock;
    }

    /** Returns the token. */
    synchronized String open(User user) {
        byToken.values().removeIf(this::hasEnded);
        List<String> own = byToken.entrySet().stream()
                .filter(entry -> entry.getValue().user().name().equals(user.name()))
                .map(Map.Entry::getKey)
                .toList();
        if (own.size() >= MAX_FOR_A_USER) {
            byToken.remove(own.get(0));
        }
        byte[] bytes = new byte[TOKEN_BYTES];
        random.nextBytes(bytes);
        String token = HexFormat.of().formatHex(bytes);
        byToken.put(token, new Session(user, clock.instant().plus(LIFETIME), false));
        return token;
    }

    synchronized @Nullable Session find(String token) {
        Session session = byToken.get(token);
        return session == null || hasEnded(session) ? null : session;
    }

    /** Until {@link #rebind}, the session goes on whatever its user's password becomes. */
    synchronized void expectNewPassword(String token) {
        byToken.computeIfPresent(token, (same, session) -> new Session(session.user(), session.end(), true));
    }

    /** Ties the session to the password that its user has now; with no user, ends it. */
    synchronized void rebind(String token, @Nullable User user) {
        byToken.computeIfPresent(
                token, (same, session) -> user == null ? null : new Session(user, session.end(), false));
    }

    synchronized void close(String token) {
        byToken.remove(token);
    }

    private boolean hasEnded(Session session) {
        return !clock.instant().isBefore(session.end());
    }
}
