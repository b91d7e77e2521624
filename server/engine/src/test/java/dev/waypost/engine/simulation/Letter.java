package dev.waypost.engine.simulation;

import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Properties;
import dev.waypost.engine.message.Property;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** A message that a client generates. Everything about it follows from its id, which is its {@code message_id}. */
record Letter(long id) {
    static Letter of(Message message) {
        return new Letter(Long.parseLong(message.properties().text(Property.MESSAGE_ID)));
    }

    int priority() {
        return (int) (id % 5);
    }

    boolean expires() {
        return id % 11 == 0;
    }

    Properties properties() {
        Properties properties =
                Properties.NONE.with(Property.MESSAGE_ID, Long.toString(id)).withPriority(priority());
        return expires() ? properties.with(Property.EXPIRATION, Long.toString(id % 7 * 500)) : properties;
    }

    byte[] body() {
        RandomGenerator random = new SplittableRandom(id);
        byte[] body = new byte[random.nextInt(random.nextInt(10) == 0 ? 3000 : 120)];
        random.nextBytes(body);
        return body;
    }

    static void checkIntact(Message message, byte[] body) {
        Letter letter = of(message);
        Invariant.NOTHING_IS_INVENTED.check(Arrays.equals(body, letter.body()), "a body has changed", letter);
    }
}
