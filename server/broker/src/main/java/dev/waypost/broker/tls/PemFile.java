package dev.waypost.broker.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.StringReader;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.PEMEncryptedKeyPair;
import org.bouncycastle.openssl.PEMException;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.bouncycastle.openssl.jcajce.JcePEMDecryptorProviderBuilder;
import org.bouncycastle.pkcs.PKCS8EncryptedPrivateKeyInfo;
import org.bouncycastle.pkcs.PKCSException;
import org.bouncycastle.pkcs.jcajce.JcePKCSPBEInputDecryptorProviderBuilder;
import org.jspecify.annotations.Nullable;

/** One PEM file, which may hold certificates, a key, or both. */
public final class PemFile {
    private final String label;
    private final List<Object> blocks = new ArrayList<>();

    private PemFile(String label) {
        this.label = label;
    }

    /** {@code setting} is the name of the setting that gave the file, for error messages. */
    public static PemFile read(String setting, Path file) {
        PemFile pem = new PemFile(setting + " " + file);
        try (PEMParser parser = new PEMParser(new StringReader(textOf(file)))) {
            for (Object block = parser.readObject(); block != null; block = parser.readObject()) {
                pem.blocks.add(block);
            }
        } catch (NoSuchFileException missing) {
            throw pem.invalid("there is no such file");
        } catch (AccessDeniedException denied) {
            throw pem.invalid("permission to read the file is denied");
        } catch (IOException | IllegalArgumentException | IllegalStateException unreadable) {
            throw pem.invalid("it cannot be read as PEM: " + unreadable.getMessage());
        }
        return pem;
    }

    /** At least one, in the order of the file. */
    List<X509Certificate> certificates() {
        List<X509Certificate> certificates = new ArrayList<>();
        try {
            for (Object block : blocks) {
                if (block instanceof X509CertificateHolder holder) {
                    certificates.add(new JcaX509CertificateConverter().getCertificate(holder));
                }
            }
        } catch (CertificateException malformed) {
            throw invalid("it holds a malformed certificate: " + malformed.getMessage());
        }
        if (certificates.isEmpty()) {
            throw invalid("it holds no certificate in PEM form (-----BEGIN CERTIFICATE-----)");
        }
        return certificates;
    }

    /** The first key, whether it is PKCS #8, PKCS #1 or SEC 1, and encrypted or not. */
    PrivateKey privateKey(@Nullable String password) {
        for (Object block : blocks) {
            PrivateKeyInfo key = keyIn(block, password);
            if (key != null) {
                try {
                    return new JcaPEMKeyConverter().getPrivateKey(key);
                } catch (PEMException unsupported) {
                    throw invalid("Java cannot use its key: " + unsupported.getMessage());
                }
            }
        }
        throw invalid("it holds no private key in PEM form (-----BEGIN PRIVATE KEY-----)");
    }

    IllegalArgumentException invalid(String reason) {
        return new IllegalArgumentException(label + ": " + reason);
    }

    @Override
    public String toString() {
        return label;
    }

    private @Nullable PrivateKeyInfo keyIn(Object block, @Nullable String password) {
        try {
            // The provider is passed, not registered, so that an embedding application's providers stay as they are.
            if (block instanceof PKCS8EncryptedPrivateKeyInfo encrypted) {
                return encrypted.decryptPrivateKeyInfo(new JcePKCSPBEInputDecryptorProviderBuilder()
                        .setProvider(new BouncyCastleProvider())
                        .build(required(password)));
            }
            if (block instanceof PEMEncryptedKeyPair encrypted) {
                return encrypted
                        .decryptKeyPair(new JcePEMDecryptorProviderBuilder()
                                .setProvider(new BouncyCastleProvider())
                                .build(required(password)))
                        .getPrivateKeyInfo();
            }
        } catch (PKCSException | IOException undecryptable) {
            throw invalid("the password does not decrypt its key");
        }
        if (block instanceof PEMKeyPair pair) {
            return pair.getPrivateKeyInfo();
        }
        return block instanceof PrivateKeyInfo key ? key : null;
    }

    private char[] required(@Nullable String password) {
        if (password == null) {
            throw invalid("its key is encrypted, and no password for it is given");
        }
        return password.toCharArray();
    }

    /** The parser would not see a block behind a byte order mark, or one that was pasted with its indentation. */
    private static String textOf(Path file) throws IOException {
        return new String(Files.readAllBytes(file), UTF_8).replaceAll("(?m)^[\uFEFF \t]+", "");
    }
}
