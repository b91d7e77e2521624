package dev.waypost.amqp.connection;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.engine.api.access.LoginVerifier;
import dev.waypost.engine.api.access.User;
import dev.waypost.engine.api.refusal.Refusal;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SaslCredentialsTest {
    private final Random random = new Random(1);
    private final LoginVerifier loginVerifier = new LoginVerifier(Runnable::run, () -> 0);

    @Test
    void guestLogsInFromLoopbackOnly() throws Exception {
        User guest = User.guest(random);

        assertThat(plain("\0guest\0guest").check(loginVerifier, guest, InetAddress.getLoopbackAddress()))
                .isCompletedWithValue(LoginVerifier.Result.ACCEPTED);
        assertThat(plain("\0guest\0guest").check(loginVerifier, guest, elsewhere()))
                .isCompletedWithValue(LoginVerifier.Result.NOT_FROM_LOOPBACK);
    }

    @Test
    void anotherUserLogsInFromAnywhereWithTheRightPassword() throws Exception {
        User ada = User.administrator("ada", "secret", random);

        assertThat(plain("\0ada\0secret").check(loginVerifier, ada, elsewhere()))
                .isCompletedWithValue(LoginVerifier.Result.ACCEPTED);
        assertThat(plain("\0ada\0Secret").check(loginVerifier, ada, elsewhere()))
                .isCompletedWithValue(LoginVerifier.Result.WRONG_PASSWORD);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "guest", "guest\0guest", "\0guest\0guest\0"})
    void aPlainResponseWithoutThreePartsIsRefused(String response) {
        assertThatThrownBy(() -> plain(response))
                .isInstanceOf(Refusal.class)
                .hasMessageStartingWith("Login was refused");
    }

    private static SaslCredentials plain(String response) {
        return SaslCredentials.read("PLAIN", UTF_8.encode(response));
    }

    private static InetAddress elsewhere() throws IOException {
        return InetAddress.getByAddress(new byte[] {(byte) 192, 0, 2, 1});
    }
}
