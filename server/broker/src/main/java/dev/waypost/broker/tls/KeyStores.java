package dev.waypost.broker.tls;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Puts the contents of PEM files into the forms that Java's TLS takes. */
public final class KeyStores {
    private static final char[] NO_PASSWORD = new char[0];

    private KeyStores() {}

    /** The certificate chain and key that one side presents. The chain begins with the key's certificate. */
    public static KeyManagerFactory identity(PemFile chainFile, PemFile keyFile, @Nullable String password) {
        List<X509Certificate> chain = chainFile.certificates();
        PrivateKey key = keyFile.privateKey(password);
        try {
            if (!belongTogether(key, chain.get(0))) {
                throw keyFile.invalid("it is not the key of the first certificate (%s) in %s"
                        .formatted(chain.get(0).getSubjectX500Principal().getName(), chainFile));
            }
            KeyStore store = emptyStore();
            store.setKeyEntry("own", key, NO_PASSWORD, chain.toArray(X509Certificate[]::new));
            KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            keys.init(store, NO_PASSWORD);
            return keys;
        } catch (KeyStoreException unordered) {
            throw chainFile.invalid("each certificate must be followed by that of its issuer");
        } catch (GeneralSecurityException | IOException unsupported) {
            throw keyFile.invalid("Java cannot use its key: " + unsupported.getMessage());
        }
    }

    /** Trusts these authorities and no others. */
    public static TrustManagerFactory trust(PemFile authorities) {
        try {
            KeyStore store = emptyStore();
            for (X509Certificate authority : authorities.certificates()) {
                store.setCertificateEntry("authority-" + store.size(), authority);
            }
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(store);
            return trust;
        } catch (GeneralSecurityException | IOException unsupported) {
            throw authorities.invalid("Java cannot use its certificates: " + unsupported.getMessage());
        }
    }

    /** Checked at the start, since a mismatch would otherwise show only when the first client's handshake fails. */
    private static boolean belongTogether(PrivateKey key, X509Certificate certificate) throws GeneralSecurityException {
        Signature signature = Signature.getInstance(
                switch (key.getAlgorithm()) {
                    case "RSA", "RSASSA-PSS" -> "SHA256withRSA";
                    case "EC" -> "SHA256withECDSA";
                    default -> key.getAlgorithm();
                });
        byte[] sample = certificate.getEncoded();
        signature.initSign(key);
        signature.update(sample);
        byte[] signed = signature.sign();
        try {
            signature.initVerify(certificate.getPublicKey());
            signature.update(sample);
            return signature.verify(signed);
        } catch (InvalidKeyException | SignatureException ofAnotherKind) {
            return false;
        }
    }

    private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        return store;
    }
}
