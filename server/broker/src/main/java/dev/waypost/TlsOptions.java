package dev.waypost;

import dev.waypost.broker.tls.KeyStores;
import dev.waypost.broker.tls.PemFile;
import dev.waypost.broker.tls.TlsSettings;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The TLS settings that a builder has collected. They are validated together, when the broker starts. */
final class TlsOptions {
    @Nullable
    Path certificate;

    @Nullable
    Path key;

    @Nullable
    String keyPassword;

    @Nullable
    Path clientCa;

    ClientCertificates clientCertificates = ClientCertificates.NONE;
    CertificateName userFrom = CertificateName.DISTINGUISHED_NAME;

    /** Reads the files; null for no TLS. Incomplete settings are an error, so that no port is plain by mistake. */
    @Nullable
    TlsSettings load() {
        boolean asksClients = clientCertificates != ClientCertificates.NONE;
        needs(asksClients, "tls-client-certificates", clientCa != null, "tls-client-ca");
        needs(clientCa != null, "tls-client-ca", asksClients, "tls-client-certificates accepted or required");
        if (certificate == null) {
            needs(key != null, "tls-key", false, "tls-certificate");
            needs(keyPassword != null, "tls-key-password-file", false, "tls-certificate");
            needs(asksClients, "tls-client-certificates", false, "tls-certificate");
            return null;
        }
        PemFile chain = PemFile.read("tls-certificate", certificate);
        return new TlsSettings(
                KeyStores.identity(chain, key == null ? chain : PemFile.read("tls-key", key), keyPassword),
                clientCa == null ? null : KeyStores.trust(PemFile.read("tls-client-ca", clientCa)),
                clientCertificates == ClientCertificates.REQUIRED,
                userFrom == CertificateName.COMMON_NAME);
    }

    private static void needs(boolean isGiven, String setting, boolean hasCompanion, String companion) {
        if (isGiven && !hasCompanion) {
            throw new IllegalArgumentException("%s needs %s as well".formatted(setting, companion));
        }
    }
}
