package dev.waypost.engine.api.definition;

import dev.waypost.engine.api.budget.Sized;
import java.util.List;
import java.util.stream.Stream;

/**
 * A URL to which a queue's messages are posted.
 *
 * @param formerSecrets these sign too for a while, so that the receiver can rotate its secret; the newest first
 * @param disabled the receiver has answered that it wants no more messages
 */
public record Webhook(
        String host,
        String name,
        String queue,
        String url,
        String secret,
        int concurrency,
        List<FormerSecret> formerSecrets,
        boolean disabled)
        implements Sized {
    private static final int MAX_FORMER_SECRETS = 4;

    public record FormerSecret(String secret, long untilMillis) {}

    public Webhook(String host, String name, String queue, String url, String secret, int concurrency) {
        this(host, name, queue, url, secret, concurrency, List.of(), false);
    }

    /**
     * This definition as the replacement of a former one, whose secrets go on signing for a while.
     *
     * @param untilMillis when the replaced secret stops signing
     */
    public Webhook replacing(Webhook former, long nowMillis, long untilMillis) {
        List<FormerSecret> kept = Stream.concat(
                        Stream.of(new FormerSecret(former.secret, untilMillis)), former.formerSecrets.stream())
                .filter(other ->
                        other.untilMillis() > nowMillis && !other.secret().equals(secret))
                .limit(MAX_FORMER_SECRETS)
                .toList();
        return new Webhook(host, name, queue, url, secret, concurrency, kept, disabled);
    }

    /** A copy in which no former secret signs after this time. */
    public Webhook withFormerSecretsEndingBy(long untilMillis) {
        List<FormerSecret> cut = formerSecrets.stream()
                .map(former -> new FormerSecret(former.secret(), Math.min(former.untilMillis(), untilMillis)))
                .toList();
        return new Webhook(host, name, queue, url, secret, concurrency, cut, disabled);
    }

    public Webhook asDisabled() {
        return new Webhook(host, name, queue, url, secret, concurrency, formerSecrets, true);
    }

    /** The secrets that sign at this time, the present one first. */
    public List<String> secretsAt(long nowMillis) {
        return Stream.concat(
                        Stream.of(secret),
                        formerSecrets.stream()
                                .filter(former -> former.untilMillis() > nowMillis)
                                .map(FormerSecret::secret))
                .toList();
    }

    @Override
    public long memoryBytes() {
        return 200
                + Stream.concat(
                                Stream.of(name, queue, url, secret),
                                formerSecrets.stream().map(FormerSecret::secret))
                        .mapToLong(Sized::bytesOf)
                        .sum();
    }

    /** Leaves out the secrets, and the URL, which may contain a secret. */
    @Override
    public String toString() {
        return "webhook '%s' in vhost '%s'".formatted(name, host);
    }
}
