package dev.waypost.engine.simulation;

import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperties;
import dev.waypost.engine.api.message.MessageProperty;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** A message that a client generates. Everything about it follows from its id, which is its {@code message_id}. */
record GeneratedMessage(long id) {
    static GeneratedMessage of(Message message) {
        return new GeneratedMessage(Long.parseLong(message.properties().text(MessageProperty.MESSAGE_ID)));
    }

    int priority() {
        return (int) (id % 5);
    }

    boolean expires() {
        return id % 11 == 0;
    }

    MessageProperties properties() {
        MessageProperties properties = MessageProperties.NONE
                .with(MessageProperty.MESSAGE_ID, Long.toString(id))
                .withPriority(priority());
        return expires() ? properties.with(MessageProperty.EXPIRATION, Long.toString(id % 7 * 500)) : properties;
    }

    byte[] body() {
        RandomGenerator random = new SplittableRandom(id);
        byte[] body = new byte[random.nextInt(random.nextInt(10) == 0 ? 3000 : 120)];
        random.nextBytes(body);
        return body;
    }

    static void checkIntact(Message message, byte[] body) {
        GeneratedMessage generated = of(message);
        Invariant.NOTHING_IS_INVENTED.check(Arrays.equals(body, generated.body()), "a body has changed", generated);
    }
}
