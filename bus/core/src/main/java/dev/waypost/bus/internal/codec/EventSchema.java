package dev.waypost.bus.internal.codec;

import static java.util.Objects.requireNonNull;

import dev.waypost.bus.BusException;
import dev.waypost.bus.EventType;
import dev.waypost.bus.FromVersion;
import dev.waypost.bus.internal.input.ArgumentChecks;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** What {@link EventType} and {@link FromVersion} say about one class. */
public record EventSchema(Class<?> type, String topic, int version, Map<Integer, Conversion> conversions) {
    static final int MAX_VERSION = 999_999;

    private static final ClassValue<Optional<EventSchema>> SCHEMAS = new ClassValue<>() {
        @Override
        protected Optional<EventSchema> computeValue(Class<?> type) {
            return annotation(type)
                    .map(it -> new EventSchema(
                            type,
                            ArgumentChecks.literal("topic of " + type.getName(), it.topic()),
                            ArgumentChecks.range("version of " + type.getName(), it.version(), 1, MAX_VERSION),
                            conversions(type, new HashSet<>())));
        }
    };

    /** A message is read as the type {@code written}, and then converted. */
    record Conversion(Type written, UnaryOperator<Object> convert) {
        static Conversion none(Type type) {
            return new Conversion(type, UnaryOperator.identity());
        }

        Conversion then(Conversion next) {
            return new Conversion(written, value -> next.convert.apply(convert.apply(value)));
        }
    }

    /** Throws if the annotations are wrong. */
    public static Optional<EventSchema> of(Type type) {
        Type raw = type instanceof ParameterizedType generic ? generic.getRawType() : type;
        return raw instanceof Class<?> known ? SCHEMAS.get(known) : Optional.empty();
    }

    public static String topicOf(Type type) {
        return of(type).orElseThrow(() -> new IllegalArgumentException(
                        "No topic is given, and " + type.getTypeName() + " has no @EventType"))
                .topic;
    }

    /** How a message of that version is read as this type. A type with no {@link EventType} reads every version. */
    static Conversion conversionFrom(Type type, int version) {
        return of(type).filter(it -> it.version != version)
                .map(it -> it.from(version))
                .orElseGet(() -> Conversion.none(type));
    }

    private Conversion from(int other) {
        var conversion = conversions.get(other);
        if (conversion == null) {
            throw new UnknownVersionException("The message has version " + other + ", but " + type.getName()
                    + " is version " + version + " and has no method with @FromVersion(" + other + ")");
        }
        return conversion;
    }

    private static Optional<EventType> annotation(Class<?> type) {
        return Optional.ofNullable(type.getAnnotation(EventType.class))
                .or(() -> Stream.concat(
                                Stream.<Class<?>>ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
                        .flatMap(parent -> annotation(parent).stream())
                        .findFirst());
    }

    /** A class's own method wins over a chain. Two versions may convert each other, hence the visited classes. */
    private static Map<Integer, Conversion> conversions(Class<?> type, Set<Class<?>> visited) {
        var own = new TreeMap<Integer, Conversion>();
        if (!visited.add(type)) {
            return own;
        }
        for (var method : type.getDeclaredMethods()) {
            var from = method.getAnnotation(FromVersion.class);
            if (from != null && own.put(from.value(), conversion(type, method)) != null) {
                throw new IllegalArgumentException(
                        type.getName() + " has two methods with @FromVersion(" + from.value() + ")");
            }
        }
        var all = new HashMap<>(own);
        for (var last : own.descendingMap().values()) {
            if (last.written instanceof Class<?> earlier) {
                conversions(earlier, visited).forEach((version, first) -> all.putIfAbsent(version, first.then(last)));
            }
        }
        return all;
    }

    private static Conversion conversion(Class<?> type, Method method) {
        String name = type.getName() + "." + method.getName();
        if (!Modifier.isStatic(method.getModifiers())
                || method.getParameterCount() != 1
                || !type.isAssignableFrom(method.getReturnType())) {
            throw new IllegalArgumentException(
                    "With @FromVersion, " + name + " must be static, take the other version and return its own class");
        }
        method.setAccessible(true);
        return new Conversion(method.getGenericParameterTypes()[0], other -> {
            try {
                return requireNonNull(method.invoke(null, other), () -> name + " returned null");
            } catch (ReflectiveOperationException e) {
                throw new BusException(name + " failed", Objects.requireNonNullElse(e.getCause(), e));
            }
        });
    }
}
