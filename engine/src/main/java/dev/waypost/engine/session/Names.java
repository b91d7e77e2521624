package dev.waypost.engine.session;

import java.util.Base64;
import java.util.random.RandomGenerator;

/** Makes up the names that a client leaves to the broker. */
public final class Names {
    private static final int RANDOM_BYTES = 16;

    private final RandomGenerator random;

    public Names(RandomGenerator random) {
        this.random = random;
    }

    public String unguessable(String prefix) {
        byte[] bytes = new byte[RANDOM_BYTES];
        random.nextBytes(bytes);
        return prefix + Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }
}
