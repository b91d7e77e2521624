package dev.waypost.cluster.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.cert.Certificate;
import javax.crypto.Mac;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;

/**
 * Proves knowledge of the cluster's secret within one TLS connection: an HMAC of the certificates at both of its ends,
 * which is channel binding as in RFC 5929. A man in the middle has to use a key of his own, so the proofs that he gets
 * fit no other connection.
 */
final class SecretProof {
    static final int BYTES = 32;

    private static final String MAC = "HmacSHA256";

    /** Nodes share nothing else before they have met, so the salt is fixed. */
    private static final String SALT = "Waypost cluster secret";

    /** Slows the guessing of a weak secret by someone who has posed as a node, and so has been sent a proof. */
    private static final int ITERATIONS = 50_000;

    private final SecretKeySpec key;
    private final Certificate own;

    enum Side {
        CALLER,
        CALLED
    }

    SecretProof(String secret, Certificate own) throws GeneralSecurityException {
        this.own = own;
        PBEKeySpec stretching = new PBEKeySpec(secret.toCharArray(), SALT.getBytes(UTF_8), ITERATIONS, 8 * BYTES);
        SecretKeyFactory factory = SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256");
        key = new SecretKeySpec(factory.generateSecret(stretching).getEncoded(), MAC);
    }

    byte[] ofThisNode(Side side, SSLSession session) {
        return proof(side, session, true);
    }

    boolean isOfPeer(Side side, SSLSession session, byte[] given) {
        return MessageDigest.isEqual(proof(side, session, false), given);
    }

    private byte[] proof(Side side, SSLSession session, boolean isOwn) {
        try {
            Certificate peer = session.getPeerCertificates()[0];
            Mac mac = Mac.getInstance(MAC);
            mac.init(key);
            mac.update(side.name().getBytes(UTF_8));
            mac.update((isOwn ? own : peer).getEncoded());
            return mac.doFinal((isOwn ? peer : own).getEncoded());
        } catch (GeneralSecurityException | SSLPeerUnverifiedException ruledOutByHandshake) {
            throw new IllegalStateException(ruledOutByHandshake);
        }
    }
}
