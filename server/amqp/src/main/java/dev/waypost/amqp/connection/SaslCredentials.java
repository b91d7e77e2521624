package dev.waypost.amqp.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.engine.api.access.LoginVerifier;
import dev.waypost.engine.api.access.User;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ReplyCode;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The SASL response in a client's {@code connection.start-ok}.
 *
 * @param password null for EXTERNAL, where a client certificate names the user
 */
record SaslCredentials(
        String mechanism, String user, @Nullable String password) {
    static final String EXTERNAL = "EXTERNAL";

    static String mechanisms(boolean withCertificates) {
        return "PLAIN AMQPLAIN" + (withCertificates ? " " + EXTERNAL : "");
    }

    /** No user has the empty name, so a client whose certificate names nobody is refused like an unknown user. */
    static SaslCredentials ofCertificate(@Nullable String user) {
        return new SaslCredentials(EXTERNAL, Objects.requireNonNullElse(user, ""), null);
    }

    static SaslCredentials read(String mechanism, ByteBuffer response) {
        switch (mechanism) {
            case "PLAIN" -> {
                // The parts are the authorization identity (ignored), the user and the password.
                String[] parts = UTF_8.decode(response).toString().split("\0", -1);
                return withPassword(mechanism, parts.length == 3 ? parts[1] : null, parts[parts.length - 1]);
            }
            case "AMQPLAIN" -> {
                FieldTable table = FieldTable.parse(response, 1);
                return withPassword(mechanism, table.text("LOGIN"), table.text("PASSWORD"));
            }
            default -> throw ReplyCode.COMMAND_INVALID.because("unknown authentication mechanism '" + mechanism + "'");
        }
    }

    CompletableFuture<LoginVerifier.Result> check(LoginVerifier loginVerifier, @Nullable User known, InetAddress from) {
        if (password != null) {
            return loginVerifier.check(user, known, password, from.getHostAddress(), from.isLoopbackAddress());
        }
        if (known == null) {
            return CompletableFuture.completedFuture(LoginVerifier.Result.NO_SUCH_USER);
        }
        return CompletableFuture.completedFuture(
                known.isLoopbackOnly() && !from.isLoopbackAddress()
                        ? LoginVerifier.Result.NOT_FROM_LOOPBACK
                        : LoginVerifier.Result.ACCEPTED);
    }

    String describe(LoginVerifier.Result result) {
        return password == null && user.isEmpty()
                ? "EXTERNAL needs a client certificate that names a user"
                : result.describe(user);
    }

    /** Leaves out the password. */
    @Override
    public String toString() {
        return mechanism + " " + user;
    }

    Refusal refusal() {
        return refusal(mechanism);
    }

    private static SaslCredentials withPassword(String mechanism, @Nullable String user, @Nullable String password) {
        if (user == null || password == null) {
            throw refusal(mechanism);
        }
        return new SaslCredentials(mechanism, user, password);
    }

    private static Refusal refusal(String mechanism) {
        return ReplyCode.ACCESS_REFUSED.because("Login was refused using authentication mechanism " + mechanism
                + ". For details see the broker logfile.");
    }
}
