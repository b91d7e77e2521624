package dev.waypost.engine.field;

import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.refusal.Resource;
import java.math.BigDecimal;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Reads typed values from the arguments of a declaration. A client's are {@link #checked}. Those in the journal are
 * {@link #accepted}, so that a rule made stricter later cannot stop an old declaration from being replayed.
 */
public final class Arguments {
    /** The longest time that an argument or a property may name: ten years. */
    public static final long MAX_MILLIS = 315_360_000_000L;

    private final FieldTable table;
    private final @Nullable Resource refuseFor;

    private Arguments(FieldTable table, @Nullable Resource refuseFor) {
        this.table = table;
        this.refuseFor = refuseFor;
    }

    /** A wrong value is refused by name. */
    public static Arguments checked(FieldTable table, Resource subject) {
        return new Arguments(table, subject);
    }

    /** A wrong value reads as an absent one. */
    public static Arguments accepted(FieldTable table) {
        return new Arguments(table, null);
    }

    public long number(String name, long min, long max, long whenAbsent) {
        FieldValue value = table.get(name);
        if (value == null) {
            return whenAbsent;
        }
        BigDecimal number = value.numberOrDigits();
        if (number == null || number.stripTrailingZeros().scale() > 0) {
            invalid(name, "\"expected integer, got " + value.type() + "\"");
        } else if (number.compareTo(BigDecimal.valueOf(max)) > 0) {
            invalid(name, "{value_too_large," + value + "}");
        } else if (number.compareTo(BigDecimal.valueOf(min)) < 0) {
            invalid(name, (number.signum() < 0 ? "{value_negative," : "{value_zero,") + value + "}");
        } else {
            return number.longValueExact();
        }
        return whenAbsent;
    }

    public @Nullable String text(String name) {
        FieldValue value = typed(name, FieldType.TEXT);
        return value == null ? null : value.text();
    }

    public boolean flag(String name) {
        FieldValue value = typed(name, FieldType.BOOLEAN);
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
            invalid(name, problem.apply(word));
        }
        return choices.getOrDefault(word, whenAbsent);
    }

    public void invalid(String name, String problem) {
        if (refuseFor != null) {
            throw Refusal.preconditionFailed("invalid arg '%s' for %s: %s".formatted(name, refuseFor, problem));
        }
    }

    private @Nullable FieldValue typed(String name, FieldType type) {
        FieldValue value = table.get(name);
        if (value == null || value.type() == type) {
            return value;
        }
        invalid(name, "{unacceptable_type," + value.type() + "}");
        return null;
    }
}
