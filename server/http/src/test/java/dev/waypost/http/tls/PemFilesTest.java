package dev.waypost.http.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.ClientCertificates;
import dev.waypost.WaypostException;
import dev.waypost.http.fixture.HttpTestBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.Provider;
import javax.net.ssl.SSLContext;
import org.bouncycastle.asn1.sec.SECObjectIdentifiers;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.jcajce.JcaMiscPEMGenerator;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.openssl.jcajce.JceOpenSSLPKCS8EncryptorBuilder;
import org.bouncycastle.openssl.jcajce.JcePEMEncryptorBuilder;
import org.bouncycastle.util.io.pem.PemObject;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PemFilesTest {
    private static final Provider BOUNCY_CASTLE = new BouncyCastleProvider();
    private static TestCertificate root;
    private static TestCertificate intermediate;
    private static TestCertificate rsa;

    @RegisterExtension
    final HttpTestBroker broker = new HttpTestBroker();

    @TempDir
    Path folder;

    @BeforeAll
    static void makeAChain() throws Exception {
        root = TestCertificate.authority("CN=Root");
        intermediate = root.issue("CN=Intermediate", TestCertificate.newKeys("EC"), true);
        rsa = intermediate.issue("CN=broker", TestCertificate.newKeys("RSA"), false);
    }

    @Test
    void oneFileSavedOnWindowsWithTextAroundItsBlocksWorks() throws Exception {
        String pkcs1 = TestCertificate.pem(rsa.keys().getPrivate());
        assertThat(pkcs1).startsWith("-----BEGIN RSA PRIVATE KEY");
        String text = "\uFEFF" + pkcs1 + "\nBag Attributes\n  friendlyName: büro\n"
                + chainOf(rsa).indent(2);
        broker.settings().tlsCertificate(file("all.pem", text.replace("\n", "\r\n")));

        assertServes();
    }

    @Test
    void anEcKeyAsOpensslEcparamWritesItWorks() throws Exception {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC", BOUNCY_CASTLE);
        generator.initialize(256);
        TestCertificate ec = intermediate.issue("CN=broker", generator.generateKeyPair(), false);
        String key = TestCertificate.pem(
                new PemObject("EC PARAMETERS", SECObjectIdentifiers.secp256r1.getEncoded()),
                ec.keys().getPrivate());
        assertThat(key).contains("-----BEGIN EC PRIVATE KEY");
        use(chainOf(ec), key);

        assertServes();
    }

    @Test
    void anEd25519KeyWorks() throws Exception {
        TestCertificate edwards = intermediate.issue("CN=broker", TestCertificate.newKeys("Ed25519"), false);
        use(chainOf(edwards), edwards.keyPem());

        assertServes();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anEncryptedKeyWorksWithItsPasswordOnly(boolean pkcs8) throws Exception {
        PrivateKey key = rsa.keys().getPrivate();
        char[] password = "hunter2".toCharArray();
        use(
                chainOf(rsa),
                TestCertificate.pem(
                        pkcs8
                                ? new JcaPKCS8Generator(
                                        key,
                                        new JceOpenSSLPKCS8EncryptorBuilder(JcaPKCS8Generator.AES_256_CBC)
                                                .setProvider(BOUNCY_CASTLE)
                                                .setPassword(password)
                                                .build())
                                : new JcaMiscPEMGenerator(
                                        key,
                                        new JcePEMEncryptorBuilder("AES-256-CBC")
                                                .setProvider(BOUNCY_CASTLE)
                                                .build(password))));

        assertRefused("tls-key DIR/key.pem: its key is encrypted, and no password for it is given");
        broker.settings().tlsKeyPassword("hunter3");
        assertRefused("tls-key DIR/key.pem: the password does not decrypt its key");
        broker.settings().tlsKeyPassword("hunter2");
        assertServes();
    }

    @Test
    void aWrongFileIsNamedInOneLine() throws Exception {
        String mismatch =
                "tls-key DIR/key.pem: it is not the key of the first certificate (CN=%s) in tls-certificate DIR/chain.pem";
        use(chainOf(rsa), root.keyPem());
        assertRefused(mismatch.formatted("broker"));
        use(intermediate.certificatePem(), root.keyPem());
        assertRefused(mismatch.formatted("Intermediate"));
        use(rsa.certificatePem() + root.certificatePem() + intermediate.certificatePem(), rsa.keyPem());
        assertRefused("tls-certificate DIR/chain.pem: each certificate must be followed by that of its issuer");
        use(rsa.keyPem(), chainOf(rsa));
        assertRefused("tls-certificate DIR/chain.pem: it holds no certificate in PEM form");
        use(chainOf(rsa), chainOf(rsa));
        assertRefused("tls-key DIR/key.pem: it holds no private key in PEM form");
        use(chainOf(rsa), rsa.keyPem().substring(0, 300));
        assertRefused("tls-key DIR/key.pem: it cannot be read as PEM");
        use(chainOf(rsa).replaceFirst("MII", "M?I"), rsa.keyPem());
        assertRefused("tls-certificate DIR/chain.pem: it cannot be read as PEM");
        Files.write(folder.resolve("chain.pem"), rsa.certificate().getEncoded());
        assertRefused("tls-certificate DIR/chain.pem: it holds no certificate in PEM form");
        Files.delete(folder.resolve("chain.pem"));
        assertRefused("tls-certificate DIR/chain.pem: there is no such file");
    }

    @Test
    void halfOfAConfigurationOpensNoPort() throws Exception {
        broker.settings().tlsKey(file("key.pem", rsa.keyPem()));
        assertRefused("tls-key needs tls-certificate as well");
        broker.settings().tlsClientCertificates(ClientCertificates.REQUIRED);
        assertRefused("tls-client-certificates needs tls-client-ca as well");
        broker.settings().tlsClientCertificates(ClientCertificates.NONE).tlsClientCa(folder.resolve("ca.pem"));
        assertRefused("tls-client-ca needs tls-client-certificates accepted or required as well");
    }

    private static String chainOf(TestCertificate leaf) throws IOException {
        return leaf.certificatePem() + intermediate.certificatePem();
    }

    private Path file(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }

    private void use(String chain, String key) throws IOException {
        broker.settings().tlsCertificate(file("chain.pem", chain)).tlsKey(file("key.pem", key));
    }

    private void assertServes() throws Exception {
        SSLContext trustingTheRoot = root.context(null);
        assertThat(broker.connect(factory -> factory.useSslProtocol(trustingTheRoot))
                        .isOpen())
                .isTrue();
    }

    private void assertRefused(String line) {
        assertThatThrownBy(broker::running)
                .isInstanceOf(WaypostException.class)
                .hasMessageStartingWith(
                        line.replace("DIR/", folder + folder.getFileSystem().getSeparator()))
                .hasMessageNotContaining("\n");
    }
}
