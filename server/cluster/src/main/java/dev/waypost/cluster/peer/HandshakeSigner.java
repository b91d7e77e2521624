package dev.waypost.cluster.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Arrays;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** Signs handshake frames with an HMAC of the cluster's secret. A signature covers a nonce, against replay. */
final class HandshakeSigner {
    private static final String ALGORITHM = "HmacSHA256";
    private static final int SIGNATURE_BYTES = 32;

    private final SecretKeySpec key;
    private final SecureRandom random = new SecureRandom();

    enum Side {
        CALLER,
        CALLED
    }

    HandshakeSigner(String text) {
        key = new SecretKeySpec(text.getBytes(UTF_8), ALGORITHM);
    }

    byte[] nonce() {
        byte[] nonce = new byte[16];
        random.nextBytes(nonce);
        return nonce;
    }

    /** The signed frame with {@code content}, in reply to the frame {@code former}, which holds a fresh nonce. */
    byte[] sign(Side side, byte[] former, Encoder content) {
        byte[] frame = Arrays.copyOf(content.toByteArray(), content.size() + SIGNATURE_BYTES);
        System.arraycopy(signatureOf(side, former, frame), 0, frame, content.size(), SIGNATURE_BYTES);
        return frame;
    }

    /** The frame's content; null if the signature is wrong. */
    @Nullable
    Decoder verify(Side side, byte[] former, byte[] frame) {
        int length = frame.length - SIGNATURE_BYTES;
        return length >= 0
                        && MessageDigest.isEqual(
                                signatureOf(side, former, frame), Arrays.copyOfRange(frame, length, frame.length))
                ? new Decoder(frame, 0, length)
                : null;
    }

    private byte[] signatureOf(Side side, byte[] former, byte[] frame) {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(key);
            mac.update(new Encoder().text(side.name()).bytes(former).toByteArray());
            mac.update(frame, 0, frame.length - SIGNATURE_BYTES);
            return mac.doFinal();
        } catch (GeneralSecurityException everyJavaHasIt) {
            throw new IllegalStateException(everyJavaHasIt);
        }
    }
}
