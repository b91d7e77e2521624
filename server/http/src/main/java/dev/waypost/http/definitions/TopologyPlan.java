package dev.waypost.http.definitions;

import static dev.waypost.http.definitions.DefinitionsFile.NAME;
import static dev.waypost.http.definitions.DefinitionsFile.VHOST;
import static dev.waypost.http.definitions.DefinitionsFile.fieldNames;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.BooleanNode;
import dev.waypost.engine.api.EngineLimits;
import dev.waypost.engine.api.admin.DeclarationCheck;
import dev.waypost.engine.api.argument.QueueSettings;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.BindingDestination;
import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.definition.ExchangeType;
import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.refusal.ResourceName;
import dev.waypost.http.json.ApiField;
import dev.waypost.http.json.BadInput;
import dev.waypost.http.json.JsonInput;
import dev.waypost.http.json.TableJson;
import dev.waypost.http.resource.DeclarationJson;
import dev.waypost.http.resource.VhostBinding;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The engine requests that add a file's exchanges, queues and bindings to those that exist. */
final class TopologyPlan {
    private static final ApiField<String> SOURCE =
            ApiField.shortText("source", "").required();
    private static final ApiField<String> DESTINATION =
            ApiField.shortText("destination", "").required();
    private static final ApiField<String> DESTINATION_TYPE = ApiField.choice(
                    "destination_type", List.of("queue", "exchange"), "")
            .required();

    /** The arguments that RabbitMQ validates too. */
    private static final Set<String> STRICT = Set.of(
            "x-queue-type",
            "x-message-ttl",
            "x-expires",
            "x-max-length",
            "x-max-length-bytes",
            "x-overflow",
            "x-max-priority",
            "x-dead-letter-exchange",
            "x-dead-letter-routing-key",
            "x-delivery-limit",
            "x-single-active-consumer",
            "x-delayed-type",
            "hash-header",
            "hash-property",
            "x-match");

    record Step(String place, Request request) {}

    final Map<String, List<Step>> stepsByHost = new LinkedHashMap<>();
    /** The counts include the file's entries that exist already. */
    int exchangeCount;

    int queueCount;
    int bindingCount;

    private final AccessPlan access;
    private final ImportWarnings warnings;
    private final EngineLimits limits;
    private final DeclarationCheck declarationCheck;
    private final Map<HostScoped<String>, ExchangeDeclaration> exchanges = new HashMap<>();
    private final Map<HostScoped<String>, QueueDeclaration> queues = new HashMap<>();
    private final Set<VhostBinding> bindings;
    private final Set<HostScoped<BindingDestination>> leftOut = new HashSet<>();
    private long declaredExchanges;

    TopologyPlan(
            DefinitionsFile file,
            AccessPlan access,
            DefinitionsSnapshot existing,
            EngineLimits limits,
            DeclarationCheck declarationCheck,
            ImportWarnings warnings) {
        this.declarationCheck = declarationCheck;
        this.access = access;
        this.warnings = warnings;
        this.limits = limits;
        bindings = new HashSet<>(existing.bindings());
        access.hosts.forEach(host -> ExchangeDeclaration.STANDARD.forEach(
                exchange -> exchanges.put(new HostScoped<>(host.name(), exchange.name()), exchange)));
        existing.exchanges()
                .forEach(view -> exchanges.put(
                        new HostScoped<>(view.host(), view.declaration().name()), view.declaration()));
        declaredExchanges = exchanges.values().stream()
                .filter(exchange -> !ExchangeDeclaration.STANDARD.contains(exchange))
                .count();
        existing.queues().forEach(view -> queues.put(new HostScoped<>(view.host(), view.name()), view.declaration()));
        file.read("exchanges", List.of(NAME, VHOST), fieldNames(DeclarationJson.EXCHANGE_FIELDS), this::addExchange);
        file.read("queues", List.of(NAME, VHOST), fieldNames(DeclarationJson.QUEUE_FIELDS, "type"), this::addQueue);
        List<ApiField<?>> identity = Stream.concat(
                        Stream.of(VHOST, SOURCE, DESTINATION, DESTINATION_TYPE), VhostBinding.FIELDS.stream())
                .toList();
        file.read("bindings", identity, Stream.of("properties_key"), this::addBinding);
    }

    private void addExchange(JsonInput entry) {
        HostScoped<String> key = new HostScoped<>(access.hostOf(entry), entry.get(NAME));
        ResourceName resource = ResourceName.exchange(key.value(), key.host());
        ExchangeDeclaration existing = exchanges.get(key);
        String type = entry.get(DeclarationJson.TYPE);
        BindingDestination destination = BindingDestination.exchange(key.value());
        if (type.startsWith("x-")
                && Stream.of(ExchangeType.values()).map(String::valueOf).noneMatch(type::equals)) {
            leaveOut(key.host(), destination, resource, "the type %s is not supported".formatted(type));
            return;
        }
        if (existing == null && DefinitionsSnapshot.isReserved(key.value())) {
            leaveOut(key.host(), destination, resource, "its name is reserved");
            return;
        }
        ExchangeDeclaration wanted = withUsableArguments(durableByDefault(entry), usable -> {
            ExchangeDeclaration exchange = DeclarationJson.exchange(key.value(), usable);
            declarationCheck.check(exchange, key.host());
            return exchange;
        });
        exchangeCount++;
        if (existing == null) {
            exchanges.put(key, wanted);
            int maxExchanges = limits.topology().maxExchanges();
            checkLimit(entry, ++declaredExchanges, "max-exchanges", maxExchanges);
            addStep(key.host(), entry, new Request.DeclareExchange(wanted));
        } else {
            warnIfDifferent(resource, settingsOf(existing), settingsOf(wanted));
        }
    }

    private void addQueue(JsonInput entry) {
        HostScoped<String> key = new HostScoped<>(access.hostOf(entry), entry.get(NAME));
        ResourceName resource = ResourceName.queue(key.value(), key.host());
        JsonInput given = withoutUndefinedType(durableByDefault(entry));
        String reason = whyUnsupported(key.value(), given);
        if (reason != null) {
            leaveOut(key.host(), BindingDestination.queue(key.value()), resource, reason);
            return;
        }
        QueueDeclaration wanted = withUsableArguments(given, usable -> {
            QueueDeclaration queue = DeclarationJson.queue(key.value(), usable);
            declarationCheck.check(queue, key.host());
            return queue;
        });
        wanted.arguments().toMap().keySet().stream()
                .filter(name -> !QueueSettings.ARGUMENTS.contains(name) && !name.equals(DeclarationJson.QUEUE_TYPE))
                .forEach(name ->
                        warnings.addRepeated("The argument '%s' has no effect".formatted(name), resource.toString()));
        queueCount++;
        QueueDeclaration existing = queues.putIfAbsent(key, wanted);
        if (existing != null) {
            // A queue with no type in the file may have got its virtual host's default type.
            String meant = requireNonNullElse(
                    wanted.arguments().text(DeclarationJson.QUEUE_TYPE), DeclarationJson.typeOf(existing));
            warnIfDifferent(
                    resource, settingsOf(existing, DeclarationJson.typeOf(existing)), settingsOf(wanted, meant));
        } else {
            checkLimit(entry, queues.size(), "max-queues", limits.maxQueues());
            addStep(key.host(), entry, new Request.DeclareQueue(wanted));
        }
    }

    private static @Nullable String whyUnsupported(String name, JsonInput entry) {
        String type = typeIn(entry);
        QueueDeclaration flags = DeclarationJson.queue(name, entry.with(DeclarationJson.ARGUMENTS.name(), null));
        if (type.equals("stream") || type.startsWith("rabbit_")) {
            return "the type %s is not supported".formatted(type);
        }
        if (type.equals("quorum") && (!flags.durable() || flags.autoDelete())) {
            return "a quorum queue is durable and not auto-delete";
        }
        return DefinitionsSnapshot.isReserved(name) ? "its name is reserved" : null;
    }

    /** Some versions of RabbitMQ export the type "undefined" for a queue that was declared without one. */
    private static JsonInput withoutUndefinedType(JsonInput queue) {
        return typeIn(queue).equals("undefined")
                ? queue.with(
                        "arguments",
                        queue.raw().withObjectProperty("arguments").deepCopy().without(DeclarationJson.QUEUE_TYPE))
                : queue;
    }

    private static String typeIn(JsonInput queue) {
        return queue.raw().path("arguments").path(DeclarationJson.QUEUE_TYPE).asText();
    }

    private <T> T withUsableArguments(JsonInput entry, Function<JsonInput, T> reader) {
        return new LenientReader(warnings).read(entry, DeclarationJson.ARGUMENTS.name(), STRICT, reader);
    }

    boolean hasQueue(String host, String name) {
        QueueDeclaration queue = queues.get(new HostScoped<>(host, name));
        return queue != null && !queue.exclusive();
    }

    private void addBinding(JsonInput entry) {
        String host = access.hostOf(entry);
        BindingDestination source = BindingDestination.exchange(entry.get(SOURCE));
        BindingDestination destination =
                new BindingDestination(entry.get(DESTINATION_TYPE).equals("queue"), entry.get(DESTINATION));
        if (source.name().isEmpty() || destination.name().isEmpty()) {
            // Each queue is implicitly bound to the default exchange by its own name.
            if (!destination.equals(
                    BindingDestination.queue(entry.raw().path("routing_key").asText()))) {
                warnings.leaveOut(entry.place(), "the nameless exchange takes no bindings");
            }
            return;
        }
        if (!isAvailable(host, source, entry, SOURCE) || !isAvailable(host, destination, entry, DESTINATION)) {
            warnings.add(
                    "The binding from '%s' to '%s' in vhost '%s' is left out, as one of them is.",
                    source.name(), destination.name(), host);
            return;
        }
        ExchangeDeclaration exchange = requireNonNull(exchanges.get(new HostScoped<>(host, source.name())));
        VhostBinding wanted = withUsableArguments(entry, usable -> {
            VhostBinding read = VhostBinding.read(host, source.name(), destination, usable);
            declarationCheck.check(read.binding(), exchange, host);
            return read;
        });
        bindingCount++;
        if (bindings.add(wanted)) {
            checkLimit(entry, bindings.size(), "max-bindings", limits.topology().maxBindings());
            addStep(host, entry, new Request.Bind(wanted.binding()));
        }
    }

    /** Exports have bindings to the exchanges of RabbitMQ's plugins, but not those exchanges. */
    private boolean isAvailable(String host, BindingDestination end, JsonInput entry, ApiField<String> field) {
        HostScoped<String> key = new HostScoped<>(host, end.name());
        QueueDeclaration queue = end.isQueue() ? queues.get(key) : null;
        if (queue != null && queue.exclusive()) {
            throw entry.invalid(field, "is '%s', which is exclusive to a connection".formatted(end.name()));
        }
        boolean exists = end.isQueue() ? queue != null : exchanges.containsKey(key);
        if (!exists
                && !leftOut.contains(new HostScoped<>(host, end))
                && !end.name().startsWith("amq.")) {
            throw entry.invalid(field, "is '%s', which is neither in the file nor in the broker".formatted(end.name()));
        }
        return exists;
    }

    private static void checkLimit(JsonInput entry, long count, String setting, int max) {
        if (count > max) {
            throw BadInput.at(entry.place(), "is beyond %s %d".formatted(setting, max));
        }
    }

    private void leaveOut(String host, BindingDestination destination, ResourceName resource, String reason) {
        leftOut.add(new HostScoped<>(host, destination));
        warnings.add("The %s is left out: %s.", resource, reason);
    }

    private void warnIfDifferent(ResourceName resource, Object existing, Object wanted) {
        if (!existing.equals(wanted)) {
            warnings.add("The %s exists with other settings, and keeps them.", resource);
        }
    }

    private void addStep(String host, JsonInput entry, Request request) {
        stepsByHost.computeIfAbsent(host, first -> new ArrayList<>()).add(new Step(entry.place(), request));
    }

    private static List<Object> settingsOf(QueueDeclaration queue, String type) {
        return List.of(
                queue.durable(),
                queue.autoDelete(),
                normalized(queue.arguments().with(DeclarationJson.QUEUE_TYPE, type)));
    }

    private static List<Object> settingsOf(ExchangeDeclaration exchange) {
        return List.of(
                exchange.type(),
                exchange.durable(),
                exchange.autoDelete(),
                exchange.internal(),
                normalized(exchange.arguments()));
    }

    /** Makes equal numbers compare as equal, such as 5, 5.0 and "5". */
    private static Map<String, Object> normalized(FieldTable arguments) {
        Map<String, Object> values = new HashMap<>();
        arguments.toMap().forEach((name, value) -> {
            BigDecimal number = value.numberOrDigits();
            values.put(name, number == null ? TableJson.json(value) : number.stripTrailingZeros());
        });
        return values;
    }

    /** Whoever writes a queue into a file expects it to keep its messages. */
    private static JsonInput durableByDefault(JsonInput entry) {
        return entry.has(DeclarationJson.DURABLE)
                ? entry
                : entry.with(DeclarationJson.DURABLE.name(), BooleanNode.TRUE);
    }
}
