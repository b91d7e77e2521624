package dev.waypost.engine.api.access;

import static dev.waypost.engine.api.access.LoginVerifier.Result.ACCEPTED;
import static dev.waypost.engine.api.access.LoginVerifier.Result.THROTTLED;
import static dev.waypost.engine.api.access.LoginVerifier.Result.WRONG_PASSWORD;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LoginVerifierTest {
    private final User ann = new User("ann", PasswordHash.ofWellKnown("right", new Random(1)), List.of());
    private long nowMillis;
    private int slowHashes;
    private final LoginVerifier loginVerifier = new LoginVerifier(
            task -> {
                slowHashes++;
                task.run();
            },
            () -> nowMillis);

    @Test
    void tenGuessesLockThatAddressOutOfThatUserForAMinuteEvenWithTheRightPassword() {
        assertThat(logIn("right", "a")).isEqualTo(ACCEPTED);
        IntStream.range(0, 10)
                .forEach(guess -> assertThat(logIn("guess" + guess, "a")).isEqualTo(WRONG_PASSWORD));

        assertThat(logIn("right", "a")).isEqualTo(THROTTLED);
        assertThat(logIn("right", "b")).isEqualTo(ACCEPTED);
        nowMillis += 60_000;
        assertThat(logIn("right", "a")).isEqualTo(ACCEPTED);
    }

    @Test
    void guessesAtACachedPasswordCountWhileTheHashingThreadIsOverloaded() {
        List<Runnable> waiting = new ArrayList<>();
        LoginVerifier swamped = new LoginVerifier(waiting::add, () -> nowMillis);
        assertThat(logIn("right", "a")).isEqualTo(ACCEPTED);
        List<?> unused = IntStream.range(0, 256)
                .mapToObj(from -> swamped.check("ann", ann, "x", "other" + from, false))
                .toList();
        assertThat(swamped.check("ann", ann, "once", "b", false)).isCompletedWithValue(THROTTLED);

        IntStream.range(0, 10)
                .forEach(guess -> assertThat(swamped.check("ann", ann, "guess" + guess, "a", false))
                        .isCompletedWithValue(THROTTLED));

        assertThat(swamped.check("ann", ann, "right", "a", false)).isCompletedWithValue(THROTTLED);
        assertThat(swamped.check("ann", ann, "right", "b", false)).isCompletedWithValue(ACCEPTED);
        waiting.remove(0).run();
        assertThat(swamped.check("ann", ann, "once", "b", false))
                .as("is judged now")
                .isNotDone();
    }

    @Test
    void anOutdatedPasswordCostsOneHashAndLocksNobodyOut() {
        IntStream.range(0, 100)
                .forEach(attempt -> assertThat(logIn("outdated", "a")).isEqualTo(WRONG_PASSWORD));

        assertThat(slowHashes).isEqualTo(1);
        assertThat(logIn("right", "a")).isEqualTo(ACCEPTED);
    }

    @Test
    void tryingManyNamesIsThrottledToo() {
        IntStream.range(0, 50)
                .forEach(user -> assertThat(loginVerifier.check("user" + user, null, "x", "a", false))
                        .isCompletedWithValue(LoginVerifier.Result.NO_SUCH_USER));

        assertThat(logIn("right", "a")).isEqualTo(THROTTLED);
    }

    @Test
    void rabbitMqsHashIsReadAsItsManualDescribes() {
        byte[] hash = Base64.getDecoder().decode("kI3GCqW5JLMJa4iX1lo7X4D6XbYqlLgxIs30+P6tENUV2POR");
        PasswordHash imported = PasswordHash.imported("rabbit_password_hashing_sha256", hash);

        assertThat(imported.matches("test12")).isTrue();
        assertThat(imported.matches("test13")).isFalse();
    }

    @Test
    void aUserWithoutAPasswordMatchesNone() {
        assertThat(PasswordHash.NONE.matches("")).isFalse();
    }

    private LoginVerifier.Result logIn(String password, String address) {
        return loginVerifier.check("ann", ann, password, address, false).join();
    }
}
