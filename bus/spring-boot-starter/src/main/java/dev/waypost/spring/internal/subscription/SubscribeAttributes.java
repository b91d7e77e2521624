package dev.waypost.spring.internal.subscription;

import dev.waypost.bus.AckMode;
import dev.waypost.bus.Retry;
import dev.waypost.bus.Subscription;
import dev.waypost.spring.Subscribe;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.env.Environment;

/** Reads the attributes of one {@link Subscribe} annotation. The bus checks their limits. */
record SubscribeAttributes(Subscribe annotation, Environment environment, Retry defaultRetry) {
    Subscription.Builder<Object> builderFor(Type payloadType) {
        String[] topics = texts(annotation.topic());
        var builder = topics.length == 0
                ? Subscription.<Object>to(payloadType)
                : Subscription.<Object>to(topics[0], payloadType);
        builder.group(group())
                .ackMode(annotation.ackMode())
                .deadHoldsKey(annotation.deadHoldsKey())
                .retry(retry());
        Stream.of(topics).forEach(builder::alsoTo);
        Stream.of(annotation.skipRetryOn()).forEach(builder::skipRetryOn);
        if (annotation.broadcast()) {
            builder.broadcast();
        }
        refuseUnused();
        filterByTags(builder);
        number("concurrency", annotation.concurrency()).ifPresent(builder::concurrency);
        number("prefetch", annotation.prefetch()).ifPresent(builder::prefetch);
        var ratePeriod = time("ratePeriod", annotation.ratePeriod()).orElse(Duration.ofSeconds(1));
        number("rateLimit", annotation.rateLimit()).ifPresent(limit -> builder.rateLimit(limit, ratePeriod));
        time("timeout", annotation.timeout()).ifPresent(builder::timeout);
        time("inboxRetention", annotation.inboxRetention()).ifPresent(builder::inboxRetention);
        read("businessKey", annotation.businessKey(), "an expression", BusinessKey::new)
                .ifPresent(builder::businessKey);
        return builder;
    }

    Optional<Integer> batchSize() {
        return number("batchSize", annotation.batchSize());
    }

    Duration batchWait() {
        return time("batchWait", annotation.batchWait()).orElse(Duration.ofMillis(50));
    }

    private void refuseUnused() {
        if (batchSize().isEmpty() && !text(annotation.batchWait()).isEmpty()) {
            throw new IllegalArgumentException("It has a batchWait, but no batchSize");
        }
        if (annotation.rateLimit().isEmpty() && !annotation.ratePeriod().equals("1s")) {
            throw new IllegalArgumentException("It has a ratePeriod, but no rateLimit");
        }
        String backOff = annotation.attempts()
                + annotation.firstWait()
                + annotation.jitter()
                + annotation.multiplier()
                + annotation.longestWait();
        if (annotation.ackMode() == AckMode.NONE && (!text(backOff).isEmpty() || annotation.skipRetryOn().length > 0)) {
            throw new IllegalArgumentException("With AckMode.NONE nothing is retried, so leave the retry settings out");
        }
    }

    private String group() {
        if (!annotation.group().isEmpty()) {
            return text(annotation.group());
        }
        String application = environment.getProperty("spring.application.name");
        if (application == null) {
            throw new IllegalArgumentException("It has no group, and spring.application.name is not set");
        }
        return application.strip();
    }

    private void filterByTags(Subscription.Builder<Object> builder) {
        if (annotation.allTags().length == 0) {
            builder.anyTag(texts(annotation.anyTag()));
        } else if (annotation.anyTag().length == 0) {
            builder.allTags(texts(annotation.allTags()));
        } else {
            throw new IllegalArgumentException("It can have anyTag or allTags, but not both");
        }
    }

    private Retry retry() {
        var first = time("firstWait", annotation.firstWait());
        var longest = time("longestWait", annotation.longestWait())
                .orElse(Collections.max(List.of(defaultRetry.longestWait(), first.orElse(Duration.ZERO))));
        return new Retry(
                number("attempts", annotation.attempts()).orElse(defaultRetry.attempts()),
                first.orElse(Collections.min(List.of(defaultRetry.firstWait(), longest))),
                read("multiplier", annotation.multiplier(), "a number", Double::valueOf)
                        .orElse(defaultRetry.multiplier()),
                longest,
                read("jitter", annotation.jitter(), "a number", Double::valueOf).orElse(defaultRetry.jitter()));
    }

    private Optional<Integer> number(String attribute, String value) {
        return read(attribute, value, "a whole number", Integer::valueOf);
    }

    private Optional<Duration> time(String attribute, String value) {
        return read(attribute, value, "a time such as 500ms or 7d", DurationStyle::detectAndParse);
    }

    private <T> Optional<T> read(String attribute, String value, String expected, Function<String, T> parser) {
        String text = text(value);
        try {
            return text.isEmpty() ? Optional.empty() : Optional.of(parser.apply(text));
        } catch (RuntimeException e) {
            throw new IllegalArgumentException(attribute + " must be " + expected + ", not '" + text + "'", e);
        }
    }

    /** One placeholder may stand for a list. */
    private String[] texts(String[] values) {
        return Stream.of(values)
                .flatMap(value -> Stream.of(text(value).split(",", -1)))
                .map(String::strip)
                .toArray(String[]::new);
    }

    private String text(String value) {
        return environment.resolveRequiredPlaceholders(value).strip();
    }
}
