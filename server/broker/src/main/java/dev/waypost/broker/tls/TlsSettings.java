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
 * The keys and trust with which a port serves TLS.
 *
 * @param clientAuthorities null if clients are not asked for certificates
 * @param namesUsersByCommonName if false, the user's name is the whole subject of the client's certificate
 */
public record TlsSettings(
        KeyManagerFactory identity,
        @Nullable TrustManagerFactory clientAuthorities,
        boolean requiresClientCertificate,
        boolean namesUsersByCommonName) {
    public static final List<String> PROTOCOLS = List.of("TLSv1.3", "TLSv1.2");

    /** Returns a factory for one port's {@code SSLEngine}s, which share a session cache. */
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
