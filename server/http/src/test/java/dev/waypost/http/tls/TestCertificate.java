package dev.waypost.http.tls;

import java.io.IOException;
import java.io.StringWriter;
import java.math.BigInteger;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.time.Instant;
import java.util.Date;
import java.util.concurrent.atomic.AtomicLong;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** A key and its certificate, made for a test and good for 127.0.0.1. */
public record TestCertificate(KeyPair keys, X509Certificate certificate) {
    private static final AtomicLong SERIAL = new AtomicLong();

    public static TestCertificate authority(String subject) throws Exception {
        KeyPair keys = newKeys("EC");
        return signed(subject, keys, true, new X500Principal(subject), keys.getPrivate());
    }

    public static KeyPair newKeys(String algorithm) throws Exception {
        KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm);
        if (algorithm.equals("EC")) {
            generator.initialize(new ECGenParameterSpec("secp256r1"));
        } else if (algorithm.equals("RSA")) {
            generator.initialize(2048);
        }
        return generator.generateKeyPair();
    }

    public static String pem(Object... blocks) throws IOException {
        StringWriter text = new StringWriter();
        try (JcaPEMWriter writer = new JcaPEMWriter(text)) {
            for (Object block : blocks) {
                writer.writeObject(block);
            }
        }
        return text.toString();
    }

    public TestCertificate issue(String subject) throws Exception {
        return issue(subject, newKeys("EC"), false);
    }

    public TestCertificate issue(String subject, KeyPair its, boolean authority) throws Exception {
        return signed(subject, its, authority, certificate.getSubjectX500Principal(), keys.getPrivate());
    }

    public String certificatePem() throws IOException {
        return pem(certificate);
    }

    /** PKCS #8. */
    public String keyPem() throws IOException {
        return pem(new JcaPKCS8Generator(keys.getPrivate(), null).generate());
    }

    /** For a side that trusts this authority, and presents the given identity unless that is null. */
    public SSLContext context(TestCertificate presented) throws Exception {
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        store.setCertificateEntry("authority", certificate);
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        if (presented != null) {
            store.setKeyEntry(
                    "own", presented.keys.getPrivate(), new char[0], new X509Certificate[] {presented.certificate});
        }
        KeyManagerFactory own = KeyManagerFactory.getInstance("SunX509");
        own.init(store, new char[0]);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(own.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }

    private static TestCertificate signed(
            String subject, KeyPair keys, boolean authority, X500Principal issuer, PrivateKey by) throws Exception {
        Instant now = Instant.now();
        var builder = new JcaX509v3CertificateBuilder(
                        issuer,
                        BigInteger.valueOf(SERIAL.incrementAndGet()),
                        Date.from(now.minusSeconds(3600)),
                        Date.from(now.plusSeconds(3600)),
                        new X500Principal(subject),
                        keys.getPublic())
                .addExtension(Extension.basicConstraints, true, new BasicConstraints(authority))
                .addExtension(
                        Extension.subjectAlternativeName,
                        false,
                        new GeneralNames(new GeneralName(GeneralName.iPAddress, "127.0.0.1")));
        var holder = builder.build(new JcaContentSignerBuilder("SHA256withECDSA").build(by));
        return new TestCertificate(keys, new JcaX509CertificateConverter().getCertificate(holder));
    }
}
