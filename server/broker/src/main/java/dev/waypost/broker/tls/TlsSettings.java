package dev.waypost.broker.tls;

import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509KeyManager;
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

    /** The port's own certificate, and then the rest of its chain. */
    public Stream<X509Certificate> certificates() {
        X509KeyManager keys = (X509KeyManager) identity.getKeyManagers()[0];
        return Stream.of("RSA", "RSASSA-PSS", "EC", "EdDSA")
                .flatMap(algorithm -> Stream.ofNullable(keys.chooseServerAlias(algorithm, null, null)))
                .flatMap(alias -> Stream.of(keys.getCertificateChain(alias)));
    }

    private SSLContext newContext() {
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
