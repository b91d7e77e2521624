package dev.waypost.engine.metadata.match;

import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.definition.BindingDestination;
import dev.waypost.engine.api.message.ArgumentReader;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperty;
import dev.waypost.engine.api.refusal.Refusal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Matches one binding, chosen by weighted rendezvous hashing. The choice depends only on the hashed value and on the
 * destinations' names and weights, so it is the same after a restart, and a change of bindings moves only the values
 * that it must. Changing the arithmetic here would reorder users' messages on upgrade.
 */
final class ConsistentHashMatcher implements BindingMatcher {
    private static final int CANDIDATE_BYTES = 130;
    private static final Pattern INTEGER = Pattern.compile("[+-]?\\d{1,18}");
    private static final Map<String, Function<Message, @Nullable Object>> BY_PROPERTY = Map.of(
            "correlation_id", message -> message.properties().text(MessageProperty.CORRELATION_ID),
            "message_id", message -> message.properties().text(MessageProperty.MESSAGE_ID),
            "timestamp", message -> message.properties().timestampSeconds().orElse(0));

    private final Function<Message, @Nullable Object> hashed;
    /** As in RabbitMQ, only a destination's first binding counts: here, the first that is eligible. */
    private final Map<BindingDestination, List<Candidate>> candidates = new LinkedHashMap<>();

    ConsistentHashMatcher(ArgumentReader arguments) {
        // x-hash-on is LavinMQ's name for the argument.
        String header = arguments.text(arguments.has("hash-header") ? "hash-header" : "x-hash-on");
        if (header != null && arguments.text("hash-property") != null) {
            arguments.invalid("hash-property", "hash-header and hash-property are mutually exclusive");
        }
        hashed = header != null
                ? message -> message.headers().get(header)
                : arguments.choice(
                        "hash-property", BY_PROPERTY, Message::routingKey, word -> "Unsupported property: " + word);
    }

    @Override
    public void check(Binding binding) {
        if (!INTEGER.matcher(binding.key()).matches()) {
            throw Refusal.preconditionFailed(
                    "The binding key must be an integer: <<\"" + binding.key() + "\">>",
                    "the routing key must be a whole number: on this exchange it is the queue's weight");
        }
        if (Long.parseLong(binding.key()) < 1) {
            throw Refusal.preconditionFailed("The binding key must be greater than 0");
        }
    }

    @Override
    public long memoryBytes(Binding binding) {
        return CANDIDATE_BYTES;
    }

    @Override
    public void add(Binding binding) {
        Candidate candidate = new Candidate(binding, hash(binding.destination().name()), Long.parseLong(binding.key()));
        candidates
                .computeIfAbsent(binding.destination(), unused -> new ArrayList<>(1))
                .add(candidate);
    }

    @Override
    public void remove(Binding binding) {
        candidates.computeIfPresent(
                binding.destination(),
                (unused, bound) ->
                        bound.removeIf(candidate -> candidate.binding().equals(binding)) && bound.isEmpty()
                                ? null
                                : bound);
    }

    @Override
    public void match(MatchContext context) {
        matchAmong(binding -> true, context);
    }

    @Override
    public void matchAmong(Predicate<Binding> eligible, MatchContext context) {
        String text = String.valueOf(hashed.apply(context.message()));
        context.countSteps(text.length() + candidates.size());
        long value = hash(text);
        Binding winner = null;
        double best = Double.NEGATIVE_INFINITY;
        for (List<Candidate> bound : candidates.values()) {
            for (Candidate candidate : bound) {
                if (eligible.test(candidate.binding())) {
                    double score = candidate.score(value);
                    winner = score > best ? candidate.binding() : winner;
                    best = Math.max(best, score);
                    break;
                }
            }
        }
        if (winner != null) {
            context.matches().add(winner);
        }
    }

    private static long hash(String text) {
        long hash = 0;
        for (int i = 0; i < text.length(); i++) {
            hash = mix(hash + text.charAt(i));
        }
        return hash;
    }

    /** One step of the SplitMix64 generator. */
    private static long mix(long value) {
        long z = value + 0x9E3779B97F4A7C15L;
        z = (z ^ (z >>> 30)) * 0xBF58476D1CE4E5B9L;
        z = (z ^ (z >>> 27)) * 0x94D049BB133111EBL;
        return z ^ (z >>> 31);
    }

    private record Candidate(Binding binding, long nameHash, long weight) {
        /** Of several candidates, each has the highest score for a share of values in proportion to its weight. */
        double score(long value) {
            double uniform = ((mix(mix(value) ^ nameHash) >>> 12) + 0.5) * 0x1p-52;
            return StrictMath.log(uniform) / weight;
        }
    }
}
