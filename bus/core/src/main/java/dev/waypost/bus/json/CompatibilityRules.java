package dev.waypost.bus.json;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;
import dev.waypost.bus.internal.input.LogSafe;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The rules by which Jackson 2 and 3 both read an event that an older or newer class has written. */
final class CompatibilityRules {
    private static final Logger LOG = LoggerFactory.getLogger(CompatibilityRules.class);
    private static final int MAX_LOGGED_VALUES = 1000;
    private static final int MAX_LOGGED_LENGTH = 100;

    private static final Map<Class<?>, Function<BigDecimal, Object>> WHOLE_NUMBERS = Map.of(
            byte.class, BigDecimal::byteValueExact,
            Byte.class, BigDecimal::byteValueExact,
            short.class, BigDecimal::shortValueExact,
            Short.class, BigDecimal::shortValueExact,
            int.class, BigDecimal::intValueExact,
            Integer.class, BigDecimal::intValueExact,
            long.class, BigDecimal::longValueExact,
            Long.class, BigDecimal::longValueExact);

    private final Set<String> logged = ConcurrentHashMap.newKeySet();

    static boolean isWholeNumber(Class<?> type) {
        return WHOLE_NUMBERS.containsKey(type);
    }

    /** 12.0 is 12, but 12.7 is no whole number. */
    static Object wholeNumber(Class<?> type, BigDecimal value) {
        try {
            return requireNonNull(WHOLE_NUMBERS.get(type)).apply(value);
        } catch (ArithmeticException e) {
            throw new IllegalArgumentException(value + " does not fit the type " + type.getSimpleName(), e);
        }
    }

    /** Zero or false for a primitive, and otherwise null. */
    static @Nullable Object absentValue(Class<?> type) {
        return Array.get(Array.newInstance(type, 1), 0);
    }

    /** A known constant in another case, or with spaces around it, is a mistake and not a new constant. */
    static boolean isNewConstant(Class<?> type, @Nullable Object value) {
        return type.isEnum()
                && value instanceof String name
                && !name.isBlank()
                && constants(type).noneMatch(it -> it.getName().equalsIgnoreCase(name.strip()));
    }

    /** The constant that the enum has for values it does not know, or else null. */
    @Nullable
    Object fallbackFor(Class<?> type, Object unknown) {
        String name = constants(type)
                .filter(it -> it.isAnnotationPresent(JsonEnumDefaultValue.class))
                .map(Field::getName)
                .findFirst()
                .orElse("UNKNOWN");
        Object fallback = Stream.of(type.getEnumConstants())
                .filter(it -> ((Enum<?>) it).name().equals(name))
                .findFirst()
                .orElse(null);
        log(type, unknown.toString(), "it is read as " + fallback);
        return fallback;
    }

    /** No constant stands in for a map's key, since two new ones would overwrite each other's values. */
    void logSkippedKey(Class<?> type, String key) {
        log(type, key, "a map's entry with that key is left out");
    }

    private void log(Class<?> type, String unknown, String result) {
        String shown = LogSafe.text(unknown.substring(0, Math.min(unknown.length(), MAX_LOGGED_LENGTH)));
        if (logged.size() >= MAX_LOGGED_VALUES) {
            // Better to log a value again than a new one never.
            logged.clear();
        }
        if (logged.add(type.getName() + " " + shown)) {
            LOG.warn("{} has no constant '{}', so {}", type.getName(), shown, result);
        }
    }

    private static Stream<Field> constants(Class<?> type) {
        return Stream.of(type.getDeclaredFields()).filter(Field::isEnumConstant);
    }
}
