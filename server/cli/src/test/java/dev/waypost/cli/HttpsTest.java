package dev.waypost.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.ClientCertificates;
import dev.waypost.Waypost;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.time.Instant;
import java.util.Date;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HttpsTest {
    @TempDir
    Path folder;

    @Test
    void theBrokerMustBeTrustedAndMayAskForACertificate() throws Exception {
        Path server = selfSigned("server");
        Path client = selfSigned("client");
        try (Waypost broker = Waypost.builder()
                .dataDirectory(folder.resolve("data"))
                .minFreeDisk(0)
                .amqpPort(0)
                .httpPort(0)
                .tlsCertificate(server)
                .tlsKey(server)
                .tlsClientCa(client)
                .tlsClientCertificates(ClientCertificates.REQUIRED)
                .start()) {
            CliRunner cli = new CliRunner().set("WAYPOST_URL", broker.httpUri()).set("WAYPOST_CERT_FILE", client);

            assertThat(cli.run("users --ca-file", server).ok()).contains("guest");
            assertThat(cli.run("users --ca-file", client).failure(3)).contains("cannot trust https://", "--ca-file");
            assertThat(cli.set("WAYPOST_CERT_FILE", "")
                            .run("users --ca-file", server)
                            .failure(3))
                    .contains("--cert-file");
            assertThat(cli.run("users --url", broker.httpUri().toString().replace("https", "http"))
                            .failure(3))
                    .contains("https://");
        }
    }

    @Test
    void migrateSpeaksTlsAndChecksTheCertificate() throws Exception {
        Path server = selfSigned("server");
        try (Waypost broker = Waypost.builder()
                .dataDirectory(folder.resolve("data"))
                .minFreeDisk(0)
                .amqpPort(0)
                .httpPort(0)
                .virtualHost("new")
                .tlsCertificate(server)
                .tlsKey(server)
                .start()) {
            CliRunner cli = new CliRunner().set("WAYPOST_URL", broker.httpUri());
            cli.run("queues create orders --ca-file", server).ok();
            cli.run("queues create orders --vhost new --ca-file", server).ok();
            cli.feed(new byte[] {1}).run("publish orders --ca-file", server).ok();
            String migrate = "migrate orders --from amqps://127.0.0.1:%d --to amqps://127.0.0.1:%<d/new --ca-file"
                    .formatted(broker.amqpAddress().getPort());

            assertThat(cli.run(migrate, selfSigned("other")).failure(3)).contains("cannot connect at the source");
            assertThat(cli.run(migrate, server).ok()).startsWith("Moved 1 message");
        }
    }

    /** A certificate for 127.0.0.1, and its key, in one file. */
    private Path selfSigned(String name) throws Exception {
        KeyPair keys = KeyPairGenerator.getInstance("EC").generateKeyPair();
        X500Principal subject = new X500Principal("CN=" + name);
        Path file = folder.resolve(name + ".pem");
        try (JcaPEMWriter pem = new JcaPEMWriter(Files.newBufferedWriter(file))) {
            pem.writeObject(new JcaX509v3CertificateBuilder(
                            subject,
                            BigInteger.ONE,
                            Date.from(Instant.EPOCH),
                            Date.from(Instant.now().plusSeconds(3600)),
                            subject,
                            keys.getPublic())
                    .addExtension(
                            Extension.subjectAlternativeName,
                            false,
                            new GeneralNames(new GeneralName(GeneralName.iPAddress, "127.0.0.1")))
                    .build(new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate())));
            pem.writeObject(new JcaPKCS8Generator(keys.getPrivate(), null));
        }
        return file;
    }
}
