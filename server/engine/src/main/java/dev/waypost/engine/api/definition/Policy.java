package dev.waypost.engine.api.definition;

import dev.waypost.engine.api.access.NamePattern;
import dev.waypost.engine.api.argument.QueueSettings;
import dev.waypost.engine.api.budget.Sized;
import dev.waypost.engine.api.definition.PolicyTarget.Kind;
import dev.waypost.engine.api.message.ArgumentReader;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ResourceName;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Settings for the queues or exchanges whose names match. If several policies match, only the highest priority
 * applies.
 *
 * @param applyTo one of {@link #TARGETS}
 * @param definition queue arguments without their {@code x-}, and {@code alternate-exchange}
 */
public record Policy(String host, String name, NamePattern pattern, String applyTo, int priority, FieldTable definition)
        implements Sized {
    /** The only {@code apply-to} value that matches the {@link SystemQueues}. */
    private static final String DEAD_QUEUES = "dead_queues";

    public static final List<String> TARGETS =
            List.of("all", "queues", "exchanges", "classic_queues", "quorum_queues", "streams", DEAD_QUEUES);

    /** The highest priority first, and then by name. */
    public static final Comparator<Policy> BY_RANK =
            Comparator.comparingInt(Policy::priority).reversed().thenComparing(Policy::name);

    /** If a queue's argument and a policy both set one of these, the lower wins. Otherwise the argument wins. */
    private static final Set<String> LIMITS =
            Set.of("x-expires", "x-message-ttl", "x-max-length", "x-max-length-bytes", "x-delivery-limit");

    @Override
    public long memoryBytes() {
        return 300 + Sized.bytesOf(name) + pattern.memoryBytes() + 3L * definition.bytes().length;
    }

    /** Refuses an invalid policy, naming the key. Usable from any thread. */
    public void check() {
        if (!TARGETS.contains(applyTo)) {
            throw Refusal.preconditionFailed(
                    "apply-to '%s' is none of %s".formatted(applyTo, String.join(", ", TARGETS)));
        }
        if (definition.isEmpty()) {
            throw Refusal.preconditionFailed("definition is empty");
        }
        ResourceName resource = new ResourceName("policy", name, host);
        // A routing key alone is allowed, since each queue may name its own exchange.
        FieldTable arguments = mergedWith(FieldTable.EMPTY);
        if (arguments.get("x-dead-letter-exchange") == null) {
            arguments = arguments.with("x-dead-letter-exchange", "");
        }
        QueueSettings.of(ArgumentReader.ofPolicy(arguments, resource));
        ArgumentReader.ofPolicy(definition, resource).text(ExchangeDeclaration.ALTERNATE);
    }

    /** Whether the policy matches a queue or an exchange of this kind and name. Usable from any thread. */
    public boolean matches(Kind kind, String targetName) {
        // The default exchange, which has no name, takes no policy.
        return appliesTo(kind) && !targetName.isEmpty() && pattern.matchesResource(targetName);
    }

    public boolean appliesTo(Kind kind) {
        return switch (applyTo) {
            case "all" -> kind != Kind.DEAD_QUEUE;
            case "queues" -> kind == Kind.CLASSIC_QUEUE || kind == Kind.QUORUM_QUEUE;
            case "classic_queues" -> kind == Kind.CLASSIC_QUEUE;
            case "quorum_queues" -> kind == Kind.QUORUM_QUEUE;
            case "exchanges" -> kind == Kind.EXCHANGE;
            case DEAD_QUEUES -> kind == Kind.DEAD_QUEUE;
            default -> false;
        };
    }

    /** A queue's arguments together with this policy's. */
    public FieldTable mergedWith(FieldTable arguments) {
        FieldTable merged = arguments;
        for (Map.Entry<String, FieldValue> setting : definition.toMap().entrySet()) {
            String argument = "x-" + setting.getKey();
            FieldValue own = arguments.get(argument);
            if (QueueSettings.ARGUMENTS.contains(argument)
                    && (own == null || (LIMITS.contains(argument) && isLower(setting.getValue(), own)))) {
                merged = merged.with(argument, setting.getValue());
            }
        }
        return merged;
    }

    /** A negative delivery limit means no limit, and so is the highest. */
    private static boolean isLower(FieldValue limit, FieldValue other) {
        BigDecimal one = limit.numberOrDigits();
        BigDecimal two = other.numberOrDigits();
        return one != null && two != null && one.signum() >= 0 && (two.signum() < 0 || one.compareTo(two) < 0);
    }
}
