package dev.waypost.engine.match;

import dev.waypost.engine.field.Arguments;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Property;
import dev.waypost.engine.refusal.Refusal;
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
final class HashMatcher implements Matcher {
    private static final int CONTENDER_BYTES = 130;
    private static final Pattern INTEGER = Pattern.compile("[+-]?\\d{1,18}");
    private static final Map<String, Function<Message, @Nullable Object>> BY_PROPERTY = Map.of(
            "correlation_id", message -> message.properties().text(Property.CORRELATION_ID),
            "message_id", message -> message.properties().text(Property.MESSAGE_ID),
            "timestamp", message -> message.properties().timestampSeconds().orElse(0));

    private final Function<Message, @Nullable Object> hashed;
    /** As in RabbitMQ, only a destination's first binding counts: here, the first that is eligible. */
    private final Map<Destination, List<Contender>> contenders = new LinkedHashMap<>();

    HashMatcher(Arguments arguments) {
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
        return CONTENDER_BYTES;
    }

    @Override
    public void add(Binding binding) {
        Contender contender = new Contender(binding, hash(binding.destination().name()), Long.parseLong(binding.key()));
        contenders
                .computeIfAbsent(binding.destination(), unused -> new ArrayList<>(1))
                .add(contender);
    }

    @Override
    public void remove(Binding binding) {
        contenders.computeIfPresent(
                binding.destination(),
                (unused, bound) ->
                        bound.removeIf(contender -> contender.binding().equals(binding)) && bound.isEmpty()
                                ? null
                                : bound);
    }

    @Override
    public void match(Matching matching) {
        matchAmong(binding -> true, matching);
    }

    @Override
    public void matchAmong(Predicate<Binding> eligible, Matching matching) {
        String text = String.valueOf(hashed.apply(matching.message()));
        matching.count(text.length() + contenders.size());
        long value = hash(text);
        Binding winner = null;
        double best = Double.NEGATIVE_INFINITY;
        for (List<Contender> bound : contenders.values()) {
            for (Contender contender : bound) {
                if (eligible.test(contender.binding())) {
                    double score = contender.score(value);
                    winner = score > best ? contender.binding() : winner;
                    best = Math.max(best, score);
                    break;
                }
            }
        }
        if (winner != null) {
            matching.matches().add(winner);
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

    private record Contender(Binding binding, long nameHash, long weight) {
        /** Of several candidates, each has the highest score for a share of values in proportion to its weight. */
        double score(long value) {
            double uniform = ((mix(mix(value) ^ nameHash) >>> 12) + 0.5) * 0x1p-52;
            return StrictMath.log(uniform) / weight;
        }
    }
}
