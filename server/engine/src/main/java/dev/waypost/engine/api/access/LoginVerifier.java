package dev.waypost.engine.api.access;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Checks passwords for every protocol, and throttles guessing. Thread-safe. Only <em>different</em> wrong passwords
 * count, so a client that keeps retrying an outdated password costs one slow hash and locks nobody out.
 */
public final class LoginVerifier {
    private static final long WINDOW_MILLIS = 60_000;
    private static final int MAX_GUESSES_PER_USER = 10;
    private static final int MAX_GUESSES_FOR_ALL_USERS = 50;
    private static final int MAX_ADDRESSES = 4096;
    private static final int MAX_WAITING_HASHES = 256;

    private final Executor hashingThread;
    private final LongSupplier clockMillis;
    /** By client address, the least recently used first. */
    private final Map<String, List<Guess>> guesses = new LinkedHashMap<>(16, 0.75f, true);

    private int waitingHashes;

    public LoginVerifier(Executor hashingThread, LongSupplier clockMillis) {
        this.hashingThread = hashingThread;
        this.clockMillis = clockMillis;
    }

    /**
     * Checks a password. The result is immediate if the same password has been checked before.
     *
     * @param known the user of that name, if there is one
     * @param address the client's address, without its port
     */
    public synchronized CompletableFuture<Result> check(
            String name, @Nullable User known, String password, String address, boolean isLoopback) {
        long nowMillis = clockMillis.getAsLong();
        List<Guess> recent = recentFrom(address, nowMillis);
        if (isThrottled(recent, name)) {
            return CompletableFuture.completedFuture(Result.THROTTLED);
        }
        if (known != null && known.isLoopbackOnly() && !isLoopback) {
            return CompletableFuture.completedFuture(Result.NOT_FROM_LOOPBACK);
        }
        PasswordHash hash = known == null ? PasswordHash.NONE : known.password();
        if (hash.matchesCached(password)) {
            return CompletableFuture.completedFuture(Result.ACCEPTED);
        }
        ByteBuffer passwordHash = ByteBuffer.wrap(hash.quickHash(password));
        int userHash = name.hashCode();
        recent.removeIf(earlier ->
                earlier.isOf(userHash, passwordHash) && earlier.result().getNow(null) == Result.THROTTLED);
        for (Guess earlier : recent) {
            if (earlier.isOf(userHash, passwordHash)) {
                return earlier.result().copy();
            }
        }
        Guess guess = new Guess(userHash, passwordHash, nowMillis, new CompletableFuture<>());
        recent.add(guess);
        if (waitingHashes >= MAX_WAITING_HASHES) {
            // The guess counts although it is not hashed: the client has learnt that it is not the cached
            // password.
            guess.result().complete(Result.THROTTLED);
        } else if (known == null) {
            guess.result().complete(Result.NO_SUCH_USER);
        } else {
            waitingHashes++;
            hashingThread.execute(
                    () -> guess.result().complete(finishSlowCheck(guess, recent, hash.matches(password))));
        }
        return guess.result().copy();
    }

    private synchronized Result finishSlowCheck(Guess guess, List<Guess> recent, boolean right) {
        waitingHashes--;
        if (right) {
            recent.remove(guess);
        }
        return right ? Result.ACCEPTED : Result.WRONG_PASSWORD;
    }

    private List<Guess> recentFrom(String address, long nowMillis) {
        List<Guess> recent = guesses.computeIfAbsent(address, unused -> new ArrayList<>());
        if (guesses.size() > MAX_ADDRESSES) {
            guesses.remove(guesses.keySet().iterator().next());
        }
        recent.removeIf(guess -> Math.abs(nowMillis - guess.atMillis()) >= WINDOW_MILLIS);
        return recent;
    }

    /** The right password is throttled too, or an attacker could tell it from the wrong ones at full speed. */
    private static boolean isThrottled(List<Guess> recent, String name) {
        return recent.stream().filter(guess -> guess.result().isDone()).count() >= MAX_GUESSES_FOR_ALL_USERS
                || recent.stream()
                                .filter(guess -> guess.userHash() == name.hashCode())
                                .count()
                        >= MAX_GUESSES_PER_USER;
    }

    /** Holds hashes, since names may be long and passwords are secret. */
    private record Guess(int userHash, ByteBuffer passwordHash, long atMillis, CompletableFuture<Result> result) {
        boolean isOf(int user, ByteBuffer password) {
            return userHash == user && passwordHash.equals(password);
        }
    }

    public enum Result {
        ACCEPTED("user '%s' logged in"),
        NO_SUCH_USER("no user '%s'"),
        WRONG_PASSWORD("wrong password for user '%s'"),
        NOT_FROM_LOOPBACK("user '%s' can only connect via localhost"),
        THROTTLED("too many failed logins: user '%s' has to wait up to a minute");

        private final String text;

        Result(String text) {
            this.text = text;
        }

        /** For the log only. A client is told no more than that it was refused, or throttled. */
        public String describe(String user) {
            return text.formatted(user);
        }
    }
}
