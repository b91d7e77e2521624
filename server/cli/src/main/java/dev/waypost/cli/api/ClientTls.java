package dev.waypost.cli.api;

import dev.waypost.broker.tls.KeyStores;
import dev.waypost.broker.tls.PemFile;
import dev.waypost.cli.terminal.CommandFailure;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/** The TLS settings of the command as a client: the authorities that it trusts, and its own certificate. */
final class ClientTls {
    private ClientTls() {}

    /** Null if nothing is given, for Java's own settings. The key may be in the certificate's file. */
    static @Nullable SSLSocketFactory sockets(
            Optional<OptionValue> authorities, Optional<OptionValue> certificate, Optional<OptionValue> key) {
        if (key.isPresent() && certificate.isEmpty()) {
            throw CommandFailure.usage(key.get().origin() + " needs --cert-file as well");
        }
        if (authorities.isEmpty() && certificate.isEmpty()) {
            return null;
        }
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(
                    certificate
                            .map(chain -> KeyStores.identity(pem(chain), pem(key.orElse(chain)), null)
                                    .getKeyManagers())
                            .orElse(null),
                    authorities
                            .map(file -> KeyStores.trust(pem(file)).getTrustManagers())
                            .orElse(null),
                    null);
            return context.getSocketFactory();
        } catch (IllegalArgumentException | GeneralSecurityException wrong) {
            throw CommandFailure.usage(String.valueOf(wrong.getMessage()));
        }
    }

    private static PemFile pem(OptionValue file) {
        return PemFile.read(file.origin(), Path.of(file.text()));
    }
}
