package dev.waypost.engine.access;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.random.RandomGenerator;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import org.jspecify.annotations.Nullable;

/** A salted PBKDF2 hash. Checking one is slow on purpose, so neither the engine's nor a network thread does it. */
public final class PasswordHash {
    private static final String ALGORITHM = "PBKDF2WithHmacSHA512";
    private static final int ITERATIONS = 210_000;
    private static final int SALT_BYTES = 16;
    private static final int DIGEST_BITS = 256;

    private final String algorithm;
    private final int iterations;
    private final byte[] salt;
    private final byte[] digest;
    /** A quick hash of the right password, once it has been seen, so that only the first login pays. */
    private volatile byte @Nullable [] remembered;

    private PasswordHash(String algorithm, int iterations, byte[] salt, byte[] digest) {
        this.algorithm = algorithm;
        this.iterations = iterations;
        this.salt = salt;
        this.digest = digest;
    }

    public static PasswordHash of(String password, RandomGenerator random) {
        return create(password, ITERATIONS, random);
    }

    /** A password that everyone knows gains nothing from a slow hash. */
    static PasswordHash ofWellKnown(String password, RandomGenerator random) {
        return create(password, 1, random);
    }

    static PasswordHash read(Decoder in) {
        return new PasswordHash(in.text(), in.smallNumber(), in.bytes(), in.bytes());
    }

    void writeTo(Encoder out) {
        out.text(algorithm).number(iterations).bytes(salt).bytes(digest);
    }

    /** Whether this password has matched before. Quick enough for any thread. */
    public boolean remembers(String password) {
        return MessageDigest.isEqual(derive(algorithm, password, salt, 1), remembered);
    }

    public boolean matches(String password) {
        if (remembers(password)) {
            return true;
        }
        boolean right = MessageDigest.isEqual(derive(algorithm, password, salt, iterations), digest);
        if (right) {
            remembered = derive(algorithm, password, salt, 1);
        }
        return right;
    }

    private static PasswordHash create(String password, int iterations, RandomGenerator random) {
        byte[] salt = new byte[SALT_BYTES];
        random.nextBytes(salt);
        return new PasswordHash(ALGORITHM, iterations, salt, derive(ALGORITHM, password, salt, iterations));
    }

    private static byte[] derive(String algorithm, String password, byte[] salt, int iterations) {
        try {
            return SecretKeyFactory.getInstance(algorithm)
                    .generateSecret(new PBEKeySpec(password.toCharArray(), salt, iterations, DIGEST_BITS))
                    .getEncoded();
        } catch (GeneralSecurityException unavailable) {
            throw new IllegalStateException("this Java runtime cannot compute " + algorithm, unavailable);
        }
    }
}
