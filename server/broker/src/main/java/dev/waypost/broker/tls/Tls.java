package dev.waypost.broker.tls;

import java.security.GeneralSecurityException;
import java.util.List;
import java.util.function.Supplier;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * How the broker's ports speak TLS.
 *
 * @param clientAuthorities null if clients are not asked for certificates
 * @param namesUsersByCommonName otherwise a certificate's user is named by its whole subject
 */
public record Tls(
        KeyManagerFactory identity,
        @Nullable TrustManagerFactory clientAuthorities,
        boolean requiresClientCertificate,
        boolean namesUsersByCommonName) {
    public static final List<String> PROTOCOLS = List.of("TLSv1.3", "TLSv1.2");

    /** Makes the engines of one port, which share a cache of sessions. */
    public Supplier<SSLEngine> engines() {
        SSLContext context = newContext();
        return () -> {
            SSLEngine engine = context.createSSLEngine();
            engine.setUseClientMode(false);
            engine.setEnabledProtocols(PROTOCOLS.toArray(String[]::new));
            if (requiresClientCertificate) {
                engine.setNeedClientAuth(true);
            } else {
                engine.setWantClientAuth(clientAuthorities != null);
            }
            return engine;
        };
    }

    public SSLContext newContext() {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(
                    identity.getKeyManagers(),
                    clientAuthorities == null ? null : clientAuthorities.getTrustManagers(),
                    null);
            return context;
        } catch (GeneralSecurityException everyJavaHasIt) {
            throw new IllegalStateException(everyJavaHasIt);
        }
    }
}
