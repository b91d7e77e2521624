package dev.waypost.http.resource;

import dev.waypost.engine.api.access.NamePattern;
import dev.waypost.engine.api.argument.QueueSettings;
import dev.waypost.engine.api.argument.UnsupportedArguments;
import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.definition.Policy;
import dev.waypost.engine.api.message.ArgumentReader;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.refusal.ResourceName;
import dev.waypost.http.json.ApiField;
import dev.waypost.http.json.BadInput;
import dev.waypost.http.json.JsonInput;
import dev.waypost.http.listing.JsonShape;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads, validates and renders policies. */
public final class PolicyJson {
    public static final ApiField<NamePattern> PATTERN =
            PermissionJson.pattern("pattern", "The names that it applies to");
    public static final ApiField<String> APPLY_TO =
            ApiField.choice("apply-to", Policy.TARGETS, "What it applies to").orElse("all");
    public static final ApiField<Integer> PRIORITY = ApiField.integer(
                    "priority", Integer.MIN_VALUE, Integer.MAX_VALUE, "Of several that match, only the highest counts")
            .orElse(0);
    private static final ApiField<FieldTable> DEFINITION = ApiField.table(
                    "definition", "Queue arguments without their x-, and alternate-exchange")
            .map(UnitConversion::inPolicy)
            .required();
    /** Keys of RabbitMQ and its plugins that change nothing about which message goes where. */
    private static final Pattern WITHOUT_EFFECT =
            Pattern.compile("(ha|stream)-.*|queue-(mode|version|(master|leader)-locator)|max-age"
                    + "|max-in-memory-(length|bytes)|(initial-cluster|target-group)-size|x-cache-(size|ttl|persistence)"
                    + "|x-message-deduplication|delayed-message");

    /** Keys of RabbitMQ's federation and sharding plugins. An import keeps them, and reports that they do nothing. */
    private static final Pattern UNSUPPORTED = Pattern.compile("federation-.*|shards-per-node|routing-key");

    public static final List<ApiField<?>> FIELDS = List.of(PATTERN, APPLY_TO, PRIORITY, DEFINITION);
    public static final JsonShape<Policy> SHAPE = new JsonShape<Policy>()
            .text("vhost", Policy::host)
            .text("name", Policy::name)
            .text("pattern", policy -> policy.pattern().text())
            .text("apply-to", Policy::applyTo)
            .table("definition", Policy::definition)
            .number("priority", Policy::priority);

    private PolicyJson() {}

    public static Policy read(String host, String name, JsonInput given) {
        Policy policy = new Policy(
                host, name, given.get(PATTERN), given.get(APPLY_TO), given.get(PRIORITY), given.get(DEFINITION));
        policy.check();
        UnsupportedArguments.checkPolicy(
                ArgumentReader.strict(policy.definition(), new ResourceName("policy", name, host)));
        return policy;
    }

    public static @Nullable String nameOf(@Nullable Policy policy) {
        return policy == null ? null : policy.name();
    }

    public static List<String> keysWithoutEffect(Policy policy) {
        return policy.definition().toMap().keySet().stream()
                .filter(key ->
                        !key.equals(ExchangeDeclaration.ALTERNATE) && !QueueSettings.ARGUMENTS.contains("x-" + key))
                .toList();
    }

    /** RabbitMQ refuses them too. A misspelt limit would otherwise be no limit. */
    public static void refuseUnknownKeys(Policy policy) {
        for (String key : keysWithoutEffect(policy)) {
            if (UNSUPPORTED.matcher(key).matches()) {
                throw BadInput.at("definition." + key, "is for federation or sharding, which are not supported");
            }
            if (!WITHOUT_EFFECT.matcher(key).matches()) {
                throw BadInput.at(
                        "definition." + key,
                        "is not a policy key" + (key.startsWith("x-") ? "; leave out the x-" : ""));
            }
        }
    }
}
