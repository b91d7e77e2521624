package dev.waypost.http.definitions;

import static dev.waypost.http.definitions.DefinitionsFile.NAME;
import static dev.waypost.http.definitions.DefinitionsFile.VHOST;
import static dev.waypost.http.definitions.DefinitionsFile.names;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.BooleanNode;
import dev.waypost.engine.EngineLimits;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.declare.Soundness;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.match.Destination;
import dev.waypost.engine.match.ExchangeType;
import dev.waypost.engine.queue.QueueDeclaration;
import dev.waypost.engine.queue.QueueSettings;
import dev.waypost.engine.refusal.Resource;
import dev.waypost.engine.topology.ExchangeDeclaration;
import dev.waypost.engine.topology.Topology;
import dev.waypost.http.definitions.DefinitionsFile.Precedence;
import dev.waypost.http.form.Declarations;
import dev.waypost.http.form.HostBinding;
import dev.waypost.http.json.BadInput;
import dev.waypost.http.json.Field;
import dev.waypost.http.json.Input;
import dev.waypost.http.json.Tables;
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
    private static final Field<String> SOURCE = Field.shortText("source", "").required();
    private static final Field<String> DESTINATION =
            Field.shortText("destination", "").required();
    private static final Field<String> DESTINATION_TYPE =
            Field.choice("destination_type", List.of("queue", "exchange"), "").required();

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
    private final Omissions omissions;
    private final OptionalSettings optional;
    private final EngineLimits limits;
    private final Map<InHost<String>, ExchangeDeclaration> exchanges = new HashMap<>();
    private final Map<InHost<String>, QueueDeclaration> queues = new HashMap<>();
    private final Set<HostBinding> bindings;
    private final Set<InHost<Destination>> leftOut = new HashSet<>();
    private long declaredExchanges;

    TopologyPlan(DefinitionsFile file, AccessPlan access, Inventory present, EngineLimits limits, Omissions omissions) {
        this.access = access;
        this.omissions = omissions;
        optional = new OptionalSettings(omissions);
        this.limits = limits;
        bindings = new HashSet<>(present.bindings());
        access.hosts.forEach(host -> Topology.STANDARD_EXCHANGES.forEach(
                exchange -> exchanges.put(new InHost<>(host.name(), exchange.name()), exchange)));
        present.exchanges()
                .forEach(view -> exchanges.put(
                        new InHost<>(view.host(), view.declaration().name()), view.declaration()));
        declaredExchanges = exchanges.values().stream()
                .filter(exchange -> !Topology.STANDARD_EXCHANGES.contains(exchange))
                .count();
        present.queues().forEach(view -> queues.put(new InHost<>(view.host(), view.name()), view.declaration()));
        file.read(
                "exchanges",
                List.of(NAME, VHOST),
                Precedence.FIRST,
                names(Declarations.EXCHANGE_FIELDS),
                this::addExchange);
        file.read(
                "queues",
                List.of(NAME, VHOST),
                Precedence.FIRST,
                names(Declarations.QUEUE_FIELDS, "type"),
                this::addQueue);
        List<Field<?>> identity = Stream.concat(
                        Stream.of(VHOST, SOURCE, DESTINATION, DESTINATION_TYPE), HostBinding.FIELDS.stream())
                .toList();
        file.read("bindings", identity, Precedence.FIRST, Stream.of("properties_key"), this::addBinding);
    }

    private void addExchange(Input entry) {
        InHost<String> key = new InHost<>(access.hostOf(entry), entry.get(NAME));
        Resource resource = Resource.exchange(key.thing(), key.host());
        ExchangeDeclaration present = exchanges.get(key);
        String type = entry.get(Declarations.TYPE);
        if (type.startsWith("x-")
                && Stream.of(ExchangeType.values())
                        .noneMatch(known -> known.toString().equals(type))) {
            leaveOut(
                    key.host(),
                    Destination.exchange(key.thing()),
                    resource,
                    "the type %s is not supported".formatted(type));
        } else if (present == null && Inventory.isReserved(key.thing())) {
            leaveOut(key.host(), Destination.exchange(key.thing()), resource, "its name is reserved");
        } else {
            ExchangeDeclaration wanted = withUsableArguments(durableUnlessSaid(entry), usable -> {
                ExchangeDeclaration exchange = Declarations.exchange(key.thing(), usable);
                Soundness.check(exchange, key.host());
                return exchange;
            });
            exchangeCount++;
            if (present == null) {
                exchanges.put(key, wanted);
                requireRoom(
                        entry,
                        ++declaredExchanges,
                        "max-exchanges",
                        limits.topology().maxExchanges());
                addStep(key.host(), entry, new Request.DeclareExchange(wanted));
            } else {
                compare(resource, settingsOf(present), settingsOf(wanted));
            }
        }
    }

    private void addQueue(Input entry) {
        InHost<String> key = new InHost<>(access.hostOf(entry), entry.get(NAME));
        Resource resource = Resource.queue(key.thing(), key.host());
        Input given = withoutUndefinedType(durableUnlessSaid(entry));
        String obstacle = obstacleToQueue(key.thing(), given);
        if (obstacle != null) {
            leaveOut(key.host(), Destination.queue(key.thing()), resource, obstacle);
        } else {
            QueueDeclaration wanted = withUsableArguments(given, usable -> {
                QueueDeclaration queue = Declarations.queue(key.thing(), usable);
                Soundness.check(queue, key.host());
                return queue;
            });
            wanted.arguments().toMap().keySet().stream()
                    .filter(name -> !QueueSettings.ARGUMENTS.contains(name) && !name.equals(Declarations.QUEUE_TYPE))
                    .forEach(name -> omissions.addRepeated(
                            "The argument '%s' has no effect".formatted(name), resource.toString()));
            queueCount++;
            QueueDeclaration present = queues.putIfAbsent(key, wanted);
            if (present != null) {
                // A queue with no type in the file may have got its virtual host's default type.
                String meant = requireNonNullElse(
                        wanted.arguments().text(Declarations.QUEUE_TYPE), Declarations.typeOf(present));
                compare(resource, settingsOf(present, Declarations.typeOf(present)), settingsOf(wanted, meant));
            } else {
                requireRoom(entry, queues.size(), "max-queues", limits.maxQueues());
                addStep(key.host(), entry, new Request.DeclareQueue(wanted));
            }
        }
    }

    private static @Nullable String obstacleToQueue(String name, Input entry) {
        String type = typeIn(entry);
        QueueDeclaration flags = Declarations.queue(name, entry.with(Declarations.ARGUMENTS.name(), null));
        if (type.equals("stream") || type.startsWith("rabbit_")) {
            return "the type %s is not supported".formatted(type);
        }
        if (type.equals("quorum") && (!flags.durable() || flags.autoDelete())) {
            return "a quorum queue is durable and not auto-delete";
        }
        return Inventory.isReserved(name) ? "its name is reserved" : null;
    }

    /** Some versions of RabbitMQ export the type "undefined" for a queue that was declared without one. */
    private static Input withoutUndefinedType(Input queue) {
        return typeIn(queue).equals("undefined")
                ? queue.with(
                        "arguments",
                        queue.raw().withObjectProperty("arguments").deepCopy().without(Declarations.QUEUE_TYPE))
                : queue;
    }

    private static String typeIn(Input queue) {
        return queue.raw().path("arguments").path(Declarations.QUEUE_TYPE).asText();
    }

    private <T> T withUsableArguments(Input entry, Function<Input, T> reader) {
        return optional.read(entry, Declarations.ARGUMENTS.name(), STRICT, reader);
    }

    boolean hasQueue(String host, String name) {
        QueueDeclaration queue = queues.get(new InHost<>(host, name));
        return queue != null && !queue.exclusive();
    }

    private void addBinding(Input entry) {
        String host = access.hostOf(entry);
        Destination source = Destination.exchange(entry.get(SOURCE));
        Destination destination = new Destination(entry.get(DESTINATION_TYPE).equals("queue"), entry.get(DESTINATION));
        if (source.name().isEmpty() || destination.name().isEmpty()) {
            // Each queue is implicitly bound to the default exchange by its own name.
            if (!destination.equals(
                    Destination.queue(entry.raw().path("routing_key").asText()))) {
                omissions.leaveOut(entry.place(), "the nameless exchange takes no bindings");
            }
            return;
        }
        if (!isAvailable(host, source, entry, SOURCE) || !isAvailable(host, destination, entry, DESTINATION)) {
            omissions.add(
                    "The binding from '%s' to '%s' in vhost '%s' is left out, as one of them is.",
                    source.name(), destination.name(), host);
            return;
        }
        ExchangeDeclaration exchange = requireNonNull(exchanges.get(new InHost<>(host, source.name())));
        HostBinding wanted = withUsableArguments(entry, usable -> {
            HostBinding read = HostBinding.read(host, source.name(), destination, usable);
            Soundness.check(read.binding(), exchange, host);
            return read;
        });
        bindingCount++;
        if (bindings.add(wanted)) {
            requireRoom(
                    entry, bindings.size(), "max-bindings", limits.topology().maxBindings());
            addStep(host, entry, new Request.Bind(wanted.binding()));
        }
    }

    /** Exports have bindings to the exchanges of RabbitMQ's plugins, but not those exchanges. */
    private boolean isAvailable(String host, Destination end, Input entry, Field<String> field) {
        InHost<String> key = new InHost<>(host, end.name());
        QueueDeclaration queue = end.isQueue() ? queues.get(key) : null;
        if (queue != null && queue.exclusive()) {
            throw entry.bad(field, "is '%s', which is exclusive to a connection".formatted(end.name()));
        }
        boolean exists = end.isQueue() ? queue != null : exchanges.containsKey(key);
        if (!exists && !leftOut.contains(new InHost<>(host, end)) && !end.name().startsWith("amq.")) {
            throw entry.bad(field, "is '%s', which is neither in the file nor in the broker".formatted(end.name()));
        }
        return exists;
    }

    private static void requireRoom(Input entry, long count, String setting, int max) {
        if (count > max) {
            throw BadInput.at(entry.place(), "is beyond %s %d".formatted(setting, max));
        }
    }

    private void leaveOut(String host, Destination thing, Resource resource, String reason) {
        leftOut.add(new InHost<>(host, thing));
        omissions.add("The %s is left out: %s.", resource, reason);
    }

    private void compare(Resource resource, Object present, Object wanted) {
        if (!present.equals(wanted)) {
            omissions.add("The %s exists with other settings, and keeps them.", resource);
        }
    }

    private void addStep(String host, Input entry, Request request) {
        stepsByHost.computeIfAbsent(host, first -> new ArrayList<>()).add(new Step(entry.place(), request));
    }

    private static List<Object> settingsOf(QueueDeclaration queue, String type) {
        return List.of(
                queue.durable(), queue.autoDelete(), meaningOf(queue.arguments().with(Declarations.QUEUE_TYPE, type)));
    }

    private static List<Object> settingsOf(ExchangeDeclaration exchange) {
        return List.of(
                exchange.type(),
                exchange.durable(),
                exchange.autoDelete(),
                exchange.internal(),
                meaningOf(exchange.arguments()));
    }

    /** Makes equal numbers compare as equal, such as 5, 5.0 and "5". */
    private static Map<String, Object> meaningOf(FieldTable arguments) {
        Map<String, Object> meaning = new HashMap<>();
        arguments.toMap().forEach((name, value) -> {
            BigDecimal number = value.numberOrDigits();
            meaning.put(name, number == null ? Tables.json(value) : number.stripTrailingZeros());
        });
        return meaning;
    }

    /** Whoever writes a queue into a file expects it to keep its messages. */
    private static Input durableUnlessSaid(Input entry) {
        return entry.has(Declarations.DURABLE) ? entry : entry.with(Declarations.DURABLE.name(), BooleanNode.TRUE);
    }
}
