package dev.waypost.engine.api.message;

import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ResourceName;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Reads typed values from arguments and headers. A client's values are read with {@link #strict}. Values
 * from the journal are read with {@link #lenient}, so that a rule made stricter later cannot stop an old
 * declaration from being replayed.
 */
public final class ArgumentReader {
    /** The longest time that an argument or a property may name: ten years. */
    public static final long MAX_MILLIS = 315_360_000_000L;

    private final FieldTable table;
    /** Names a field for a refusal. Null if nothing is refused. */
    private final @Nullable UnaryOperator<String> describe;

    private final boolean nullIsAbsent;

    private ArgumentReader(FieldTable table, @Nullable UnaryOperator<String> describe, boolean nullIsAbsent) {
        this.table = table;
        this.describe = describe;
        this.nullIsAbsent = nullIsAbsent;
    }

    /** A wrong value is refused by name. */
    public static ArgumentReader strict(FieldTable table, ResourceName subject) {
        return new ArgumentReader(table, name -> "arg '%s' for %s".formatted(name, subject), false);
    }

    /** The arguments that a policy stands for. A wrong value is refused by the policy's own key. */
    public static ArgumentReader ofPolicy(FieldTable table, ResourceName policy) {
        return new ArgumentReader(
                table, name -> "key '%s' for %s".formatted(name.replaceFirst("^x-", ""), policy), false);
    }

    /** A message's headers. A wrong value is refused by name; null, which clients send for unset, is absent. */
    public static ArgumentReader ofHeaders(FieldTable headers) {
        return new ArgumentReader(headers, name -> "header '" + name + "'", true);
    }

    /** A wrong value reads as an absent one. */
    public static ArgumentReader lenient(FieldTable table) {
        return new ArgumentReader(table, null, false);
    }

    public boolean has(String name) {
        return get(name) != null;
    }

    /** Call when an argument is missing: refuses any of the others, which have no effect without it. */
    public void requireFor(String missing, String... others) {
        Arrays.stream(others).filter(this::has).forEach(name -> invalid(name, "it has no effect without " + missing));
    }

    public long number(String name, long min, long max, long whenAbsent) {
        FieldValue value = get(name);
        if (value == null) {
            return whenAbsent;
        }
        BigDecimal number = value.numberOrDigits();
        if (number == null || number.stripTrailingZeros().scale() > 0) {
            invalid(
                    name,
                    "\"expected integer, got " + value.type() + "\"",
                    "it must be a whole number, not " + quote(value));
        } else if (number.compareTo(BigDecimal.valueOf(max)) > 0) {
            invalid(name, "{value_too_large," + value + "}", "it must be at most %d, not %s".formatted(max, value));
        } else if (number.compareTo(BigDecimal.valueOf(min)) < 0) {
            invalid(
                    name,
                    (number.signum() < 0 ? "{value_negative," : "{value_zero,") + value + "}",
                    "it must be %d or more, not %s".formatted(min, value));
        } else {
            return number.longValueExact();
        }
        return whenAbsent;
    }

    public double fraction(String name, double min, double whenAbsent) {
        FieldValue value = get(name);
        BigDecimal number = value == null ? null : value.numberOrDigits();
        if (number != null && number.doubleValue() >= min) {
            return number.doubleValue();
        }
        if (value != null) {
            invalid(name, "expected a number of at least %s, got %s".formatted(min, value));
        }
        return whenAbsent;
    }

    /**
     * Milliseconds, rounded up; 0 if absent or negative. A value of AMQP's timestamp type is in seconds.
     *
     * @param limit the name of the setting that {@code max} comes from
     */
    long time(String name, long max, String limit) {
        FieldValue value = get(name);
        if (value == null) {
            return 0;
        }
        BigDecimal number = value.numberOrDigits();
        if (number == null) {
            invalid(name, "expected a number, got " + value.type(), "it must be a number, not " + quote(value));
            return 0;
        }
        BigDecimal millis = value.type() == FieldType.TIMESTAMP ? number.movePointRight(3) : number;
        if (millis.compareTo(BigDecimal.valueOf(max)) > 0) {
            invalid(name, value + " is beyond " + limit);
            return 0;
        }
        return millis.max(BigDecimal.ZERO).setScale(0, RoundingMode.CEILING).longValueExact();
    }

    /** An id or a key: a string, bytes, or a number, which stands for its digits. */
    public byte @Nullable [] identifier(String name) {
        FieldValue value = get(name);
        byte[] identifier = value == null ? null : value.identifier();
        if (value != null && identifier == null) {
            invalid(
                    name,
                    "expected a string or a number, got " + value.type(),
                    "it must be text or a number, not " + quote(value));
        }
        return identifier;
    }

    /** An array of strings, or one string with commas between the words. Empty if absent. */
    public List<String> words(String name) {
        FieldValue value = get(name);
        if (value == null) {
            return List.of();
        }
        String text = value.text();
        if (text != null) {
            return List.of(text.split(",", -1));
        }
        if (value.type() != FieldType.ARRAY
                || value.texts().size() < value.elements().size()) {
            invalid(name, "expected a string or an array of strings");
        }
        return value.texts();
    }

    public @Nullable String text(String name) {
        FieldValue value = typed(name, FieldType.TEXT, "text in quotes");
        return value == null ? null : value.text();
    }

    public boolean flag(String name) {
        FieldValue value = typed(name, FieldType.BOOLEAN, "true or false");
        return value != null && value.isTrue();
    }

    /**
     * The meaning of a word from a fixed set.
     *
     * @param problem says what is wrong with a word that is not among the choices
     */
    public <T> T choice(String name, Map<String, T> choices, T whenAbsent, UnaryOperator<String> problem) {
        String word = text(name);
        if (word == null) {
            return whenAbsent;
        }
        if (!choices.containsKey(word)) {
            String known = String.join(", ", new TreeSet<>(choices.keySet()));
            invalid(name, problem.apply(word), "it must be one of %s, not \"%s\"".formatted(known, word));
        }
        return choices.getOrDefault(word, whenAbsent);
    }

    public void invalid(String name, String problem) {
        invalid(name, problem, problem);
    }

    /** AMQP's clients get the problem in RabbitMQ's terms, and operators the plain one. */
    public void invalid(String name, String problem, String plainProblem) {
        if (describe != null) {
            String subject = "invalid " + describe.apply(name) + ": ";
            throw Refusal.preconditionFailed(subject + problem, subject + plainProblem);
        }
    }

    private @Nullable FieldValue get(String name) {
        FieldValue value = table.get(name);
        return value != null && nullIsAbsent && value.type() == FieldType.VOID ? null : value;
    }

    private @Nullable FieldValue typed(String name, FieldType type, String expected) {
        FieldValue value = get(name);
        if (value == null || value.type() == type) {
            return value;
        }
        invalid(
                name,
                "{unacceptable_type," + value.type() + "}",
                "it must be %s, not %s".formatted(expected, quote(value)));
        return null;
    }

    private static String quote(FieldValue value) {
        String text = WireStrings.truncate(value.toString(), WireStrings.MAX_SHORT_BYTES);
        return value.isString() ? "\"" + text + "\"" : text;
    }
}
