package dev.waypost.engine.api.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Map;
import java.util.random.RandomGenerator;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * A salted hash of a password. Waypost's own algorithm is PBKDF2, which is slow on purpose, so it never runs on the
 * engine's thread or a network thread. Hashes imported from RabbitMQ are kept as they are.
 */
public final class PasswordHash {
    /** The names of algorithms are those in a definitions file. */
    static final String OWN_ALGORITHM = "waypost_password_hashing_pbkdf2_sha512";
    /** Matches no password: the user can log in only with a certificate. */
    public static final PasswordHash NONE = new PasswordHash(OWN_ALGORITHM, new byte[0]);

    private static final String RABBITMQ_DEFAULT = "rabbit_password_hashing_sha256";
    private static final Map<String, String> RABBITMQ_DIGESTS = Map.ofEntries(
            Map.entry(RABBITMQ_DEFAULT, "SHA-256"),
            Map.entry("rabbit_password_hashing_sha512", "SHA-512"),
            Map.entry("rabbit_password_hashing_md5", "MD5"));
    private static final int RABBITMQ_SALT_BYTES = 4;
    private static final int ITERATIONS = 210_000;
    private static final int MAX_ITERATIONS = 10 * ITERATIONS;
    private static final int SALT_BYTES = 16;
    private static final int DIGEST_BYTES = 32;
    private static final int OWN_BYTES = Integer.BYTES + SALT_BYTES + DIGEST_BYTES;

    private final String algorithm;
    /** Waypost's layout: iterations, salt, digest. RabbitMQ's layout: salt, digest. */
    private final byte[] bytes;
    /** A quick hash of the right password once it has matched, so that only the first login pays for PBKDF2. */
    private volatile byte @Nullable [] cachedMatch;

    private PasswordHash(String algorithm, byte[] bytes) {
        this.algorithm = algorithm;
        this.bytes = bytes;
    }

    public static PasswordHash of(String password, RandomGenerator random) {
        return new PasswordHash(OWN_ALGORITHM, derive(password, ITERATIONS, salt(SALT_BYTES, random)));
    }

    /** Refuses bytes that are not a hash of that algorithm. */
    public static PasswordHash imported(String algorithm, byte[] bytes) {
        if (bytes.length == 0) {
            return NONE;
        }
        String digest = RABBITMQ_DIGESTS.get(algorithm);
        if (digest == null && !algorithm.equals(OWN_ALGORITHM)) {
            throw Refusal.preconditionFailed("hashing_algorithm '" + algorithm + "' is unknown");
        }
        boolean wellFormed = digest == null
                ? bytes.length == OWN_BYTES && iterations(bytes) > 0 && iterations(bytes) <= MAX_ITERATIONS
                : bytes.length == RABBITMQ_SALT_BYTES + digest(digest).getDigestLength();
        if (!wellFormed) {
            throw Refusal.preconditionFailed("password_hash is not one that " + algorithm + " makes");
        }
        return new PasswordHash(algorithm, bytes.clone());
    }

    /** A password that everyone knows gains nothing from a slow hash, whose provider takes a cold JVM 40 ms to load. */
    static PasswordHash ofWellKnown(String password, RandomGenerator random) {
        byte[] salt = salt(RABBITMQ_SALT_BYTES, random);
        return new PasswordHash(RABBITMQ_DEFAULT, rabbitMqHash("SHA-256", salt, password));
    }

    public static PasswordHash read(Decoder in) {
        return new PasswordHash(in.text(), in.bytes());
    }

    public void writeTo(Encoder out) {
        out.text(algorithm).bytes(bytes);
    }

    public String algorithm() {
        return algorithm;
    }

    /** The bytes that {@link #imported} takes. */
    public byte[] bytes() {
        return bytes.clone();
    }

    /** Whether this password has matched before. Quick enough for any thread. */
    boolean matchesCached(String password) {
        return MessageDigest.isEqual(quickHash(password), cachedMatch);
    }

    boolean matches(String password) {
        boolean right = bytes.length > 0 && MessageDigest.isEqual(hashWithSameSalt(password), bytes);
        if (right) {
            cachedMatch = quickHash(password);
        }
        return right;
    }

    /** A cheap hash that tells passwords apart. It is never stored. */
    byte[] quickHash(String password) {
        return salted("SHA-256", bytes, password);
    }

    private byte[] hashWithSameSalt(String password) {
        String digest = RABBITMQ_DIGESTS.get(algorithm);
        if (digest == null) {
            return derive(
                    password, iterations(bytes), Arrays.copyOfRange(bytes, Integer.BYTES, Integer.BYTES + SALT_BYTES));
        }
        return rabbitMqHash(digest, Arrays.copyOf(bytes, RABBITMQ_SALT_BYTES), password);
    }

    private static byte[] rabbitMqHash(String digest, byte[] salt, String password) {
        byte[] hash = salted(digest, salt, password);
        return ByteBuffer.allocate(salt.length + hash.length)
                .put(salt)
                .put(hash)
                .array();
    }

    private static byte[] salt(int sizeBytes, RandomGenerator random) {
        byte[] salt = new byte[sizeBytes];
        random.nextBytes(salt);
        return salt;
    }

    private static int iterations(byte[] own) {
        return ByteBuffer.wrap(own).getInt();
    }

    private static byte[] derive(String password, int iterations, byte[] salt) {
        try {
            byte[] digest = SecretKeyFactory.getInstance("PBKDF2WithHmacSHA512")
                    .generateSecret(new PBEKeySpec(password.toCharArray(), salt, iterations, DIGEST_BYTES * Byte.SIZE))
                    .getEncoded();
            return ByteBuffer.allocate(OWN_BYTES)
                    .putInt(iterations)
                    .put(salt)
                    .put(digest)
                    .array();
        } catch (GeneralSecurityException unavailable) {
            throw new IllegalStateException("this Java runtime cannot compute PBKDF2", unavailable);
        }
    }

    private static byte[] salted(String algorithm, byte[] salt, String password) {
        MessageDigest digest = digest(algorithm);
        digest.update(salt);
        return digest.digest(password.getBytes(UTF_8));
    }

    private static MessageDigest digest(String algorithm) {
        try {
            return MessageDigest.getInstance(algorithm);
        } catch (NoSuchAlgorithmException unavailable) {
            throw new IllegalStateException("this Java runtime cannot compute " + algorithm, unavailable);
        }
    }
}
