package dev.waypost.engine.api.access;

import dev.waypost.engine.api.budget.Sized;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * Someone who may log in.
 *
 * @param tags as in RabbitMQ, such as {@code administrator}
 */
public record User(String name, PasswordHash password, List<String> tags) implements Sized {
    private static final String GUEST = "guest";
    private static final List<String> ADMINISTRATOR = List.of("administrator");

    public static User administrator(String name, String password, RandomGenerator random) {
        return new User(name, PasswordHash.of(password, random), ADMINISTRATOR);
    }

    public static User read(Decoder in) {
        return new User(in.text(), PasswordHash.read(in), List.copyOf(in.list(Decoder::text)));
    }

    public static User guest(RandomGenerator random) {
        return new User(GUEST, PasswordHash.ofWellKnown(GUEST, random), ADMINISTRATOR);
    }

    @Override
    public long memoryBytes() {
        return 300
                + Sized.bytesOf(name)
                + tags.stream().mapToLong(Sized::bytesOf).sum();
    }

    public void writeTo(Encoder out) {
        password.writeTo(out.text(name));
        out.list(tags, (tag, list) -> list.text(tag));
    }

    public boolean hasPasswordOf(User other) {
        return Arrays.equals(password.bytes(), other.password.bytes());
    }

    public boolean isAdministrator() {
        return tags.containsAll(ADMINISTRATOR);
    }

    public boolean isLoopbackOnly() {
        return name.equals(GUEST);
    }
}
