package dev.waypost.http.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.util.Base64;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Signs requests as the Standard Webhooks specification says for symmetric keys. */
final class WebhookSigner {
    private static final String PREFIX = "whsec_";
    private static final String ALGORITHM = "HmacSHA256";
    private static final int MIN_KEY_BYTES = 24;
    private static final int MAX_KEY_BYTES = 64;

    private final SecretKeySpec key;

    /** The message of the {@link IllegalArgumentException} does not repeat the secret. */
    WebhookSigner(String secret) {
        byte[] bytes;
        try {
            bytes = Base64.getDecoder().decode(secret.startsWith(PREFIX) ? secret.substring(PREFIX.length()) : secret);
        } catch (IllegalArgumentException notBase64) {
            throw malformed();
        }
        if (bytes.length < MIN_KEY_BYTES || bytes.length > MAX_KEY_BYTES) {
            throw malformed();
        }
        key = new SecretKeySpec(bytes, ALGORITHM);
    }

    /** One of the signatures in the header {@code webhook-signature}. */
    String sign(String id, long epochSeconds, byte[] body) {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(key);
            mac.update((id + "." + epochSeconds + ".").getBytes(UTF_8));
            return "v1," + Base64.getEncoder().encodeToString(mac.doFinal(body));
        } catch (GeneralSecurityException everyJavaHasIt) {
            throw new IllegalStateException(everyJavaHasIt);
        }
    }

    private static IllegalArgumentException malformed() {
        return new IllegalArgumentException(
                "must be %s and then %d to %d bytes in Base64, such as \"%s$(openssl rand -base64 32)\""
                        .formatted(PREFIX, MIN_KEY_BYTES, MAX_KEY_BYTES, PREFIX));
    }
}
