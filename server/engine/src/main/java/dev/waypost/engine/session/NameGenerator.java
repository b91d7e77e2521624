package dev.waypost.engine.session;

import dev.waypost.engine.api.shard.Shards;
import java.util.Base64;
import java.util.random.RandomGenerator;

/** Generates the unguessable names that a client leaves to the broker: of queues, consumers and reply addresses. */
public final class NameGenerator {
    private static final int RANDOM_BYTES = 16;

    private final RandomGenerator random;
    private final int shard;

    public NameGenerator(RandomGenerator random, int shard) {
        this.shard = shard;
        this.random = random;
    }

    public String randomName(String prefix) {
        return prefix + Base64.getUrlEncoder().withoutPadding().encodeToString(randomBytes());
    }

    /** Two words of Base64 with a dot between them, as in RabbitMQ's reply addresses, which some clients match on. */
    String randomTwoPartName(String prefix) {
        Base64.Encoder base64 = Base64.getEncoder();
        return prefix + base64.encodeToString(randomBytes()) + "." + base64.encodeToString(randomBytes());
    }

    private byte[] randomBytes() {
        byte[] bytes = new byte[RANDOM_BYTES];
        random.nextBytes(bytes);
        bytes[0] = Shards.firstByteOfName(shard);
        return bytes;
    }
}
