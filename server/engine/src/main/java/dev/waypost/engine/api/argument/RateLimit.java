package dev.waypost.engine.api.argument;

import dev.waypost.engine.api.message.ArgumentReader;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** At most so many deliveries in a period, over all of a queue's consumers. */
public record RateLimit(long deliveries, long periodMillis, Algorithm algorithm) {
    private static final String LIMIT = "x-rate-limit";
    private static final String PERIOD = "x-rate-period";
    private static final String ALGORITHM = "x-rate-algorithm";
    static final List<String> ARGUMENTS = List.of(LIMIT, PERIOD, ALGORITHM);

    private static final Map<String, Algorithm> ALGORITHMS = Map.of(
            "token-bucket", Algorithm.TOKEN_BUCKET,
            "leaky-bucket", Algorithm.LEAKY_BUCKET,
            "fixed-window", Algorithm.FIXED_WINDOW,
            "sliding-window", Algorithm.SLIDING_WINDOW);

    static @Nullable RateLimit of(ArgumentReader arguments) {
        long deliveries = arguments.number(LIMIT, 1, Integer.MAX_VALUE, 0);
        if (deliveries == 0) {
            arguments.requireFor(LIMIT, PERIOD, ALGORITHM);
            return null;
        }
        return new RateLimit(
                deliveries,
                arguments.number(PERIOD, 1, ArgumentReader.MAX_MILLIS, 1000),
                arguments.choice(
                        ALGORITHM,
                        ALGORITHMS,
                        Algorithm.TOKEN_BUCKET,
                        word -> "expected token-bucket, leaky-bucket, fixed-window or sliding-window"));
    }

    public enum Algorithm {
        TOKEN_BUCKET,
        LEAKY_BUCKET,
        FIXED_WINDOW,
        SLIDING_WINDOW
    }
}
