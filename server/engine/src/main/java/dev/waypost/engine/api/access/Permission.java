package dev.waypost.engine.api.access;

import dev.waypost.engine.api.budget.Sized;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.engine.api.refusal.ResourceName;
import java.util.Locale;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/** What one user may do in one virtual host. An empty pattern allows nothing. */
public record Permission(String user, String host, NamePattern configure, NamePattern write, NamePattern read)
        implements Sized {
    /** The name that patterns are matched against for the default exchange. */
    private static final String DEFAULT_EXCHANGE = "amq.default";

    public static Permission full(String user, String host) {
        return new Permission(user, host, NamePattern.EVERYTHING, NamePattern.EVERYTHING, NamePattern.EVERYTHING);
    }

    public static Permission none(String user, String host) {
        return new Permission(user, host, NamePattern.NOTHING, NamePattern.NOTHING, NamePattern.NOTHING);
    }

    @Override
    public long memoryBytes() {
        return 200 + Sized.bytesOf(user) + configure.memoryBytes() + write.memoryBytes() + read.memoryBytes();
    }

    public boolean allows(AccessRight right, String name) {
        NamePattern pattern = switch (right) {
            case CONFIGURE -> configure;
            case WRITE -> write;
            case READ -> read;
        };
        return !pattern.text().isEmpty() && pattern.matchesResource(nameForMatching(name));
    }

    public void requireOnQueue(AccessRight right, String name) {
        if (!allows(right, name)) {
            throw refusal(right, ResourceName.queue(name, host));
        }
    }

    public void requireOnExchange(AccessRight right, String name) {
        if (!allows(right, name)) {
            throw refusal(right, ResourceName.exchange(nameForMatching(name), host));
        }
    }

    /**
     * Requires write access to some exchange, for a request that names none. {@code through} is tried first, and a
     * refusal names it. The search of the others is bounded in time, since no other client is served meanwhile.
     */
    public void requireWriteOnAny(Stream<String> exchanges, String through, LongSupplier nanoClock) {
        if (allows(AccessRight.WRITE, through)) {
            return;
        }
        NamePattern.Outcome outcome = write.text().isEmpty()
                ? NamePattern.Outcome.NOT_FOUND
                : write.searchAny(exchanges.map(Permission::nameForMatching).iterator(), nanoClock);
        if (outcome == NamePattern.Outcome.TOO_SLOW) {
            throw ReplyCode.ACCESS_REFUSED.because(
                    "finding an exchange that user '%s' may write to takes too long: grant write access to %s"
                            .formatted(user, ResourceName.exchange(through, host)));
        }
        if (outcome == NamePattern.Outcome.NOT_FOUND) {
            throw refusal(AccessRight.WRITE, ResourceName.exchange(through, host));
        }
    }

    private Refusal refusal(AccessRight right, ResourceName resource) {
        return ReplyCode.ACCESS_REFUSED.because("%s access to %s refused for user '%s'"
                .formatted(right.name().toLowerCase(Locale.ROOT), resource, user));
    }

    private static String nameForMatching(String name) {
        return name.isEmpty() ? DEFAULT_EXCHANGE : name;
    }
}
