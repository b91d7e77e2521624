package dev.waypost.http.amqp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AuthenticationFailureException;
import com.rabbitmq.client.Connection;
import dev.waypost.http.fixture.HttpTestBroker;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LoginThrottlingTest {
    @RegisterExtension
    final HttpTestBroker broker = new HttpTestBroker();

    @BeforeEach
    void makeAUser() {
        broker.user("ann", "management");
        broker.permit("ann", "/", "", "", "");
    }

    @Test
    void tenDifferentWrongPasswordsShutThatUserOutOfBothPortsAndNobodyElse() throws Exception {
        Connection before = logIn("ann", HttpTestBroker.PASSWORD);
        for (int i = 0; i < 5; i++) {
            assertRefused("ann", "wrong-amqp-" + i);
            broker.anonymous().as("ann", "wrong-http-" + i).get("/api/whoami").reason(401);
        }

        assertRefused("ann", HttpTestBroker.PASSWORD);
        broker.anonymous().as("ann", HttpTestBroker.PASSWORD).get("/api/whoami").reason(429);
        assertThat(before.createChannel().isOpen()).isTrue();
        assertThat(logIn("guest", "guest").isOpen()).isTrue();
        assertThat(String.join("\n", broker.log().lines()))
                .contains("too many failed logins: user 'ann'")
                .doesNotContain("wrong-", HttpTestBroker.PASSWORD);
    }

    @Test
    void aClientThatKeepsRetryingAnOldPasswordShutsNobodyOut() throws Exception {
        for (int i = 0; i < 20; i++) {
            assertRefused("ann", "outdated");
        }

        assertThat(logIn("ann", HttpTestBroker.PASSWORD).isOpen()).isTrue();
    }

    @Test
    void anUnknownUserIsRefusedInTheSameWords() {
        assertRefused("nobody", HttpTestBroker.PASSWORD);
    }

    @Test
    void aChangedPasswordEndsTheOldOneAtOnce() throws Exception {
        logIn("ann", HttpTestBroker.PASSWORD);
        assertRefused("ann", "new");
        broker.api()
                .put("/api/users/ann", Map.of("password", "new", "tags", ""))
                .ok();

        assertRefused("ann", HttpTestBroker.PASSWORD);
        assertThat(logIn("ann", "new").isOpen()).isTrue();
    }

    private Connection logIn(String user, String password) throws Exception {
        return broker.connect(factory -> {
            factory.setUsername(user);
            factory.setPassword(password);
        });
    }

    private void assertRefused(String user, String password) {
        assertThatThrownBy(() -> logIn(user, password))
                .isInstanceOf(AuthenticationFailureException.class)
                .hasMessage(
                        "ACCESS_REFUSED - Login was refused using authentication mechanism PLAIN. For details see the broker logfile.");
    }
}
