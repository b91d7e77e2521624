package dev.waypost.engine.declare;

import dev.waypost.engine.api.argument.RetryPolicy;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ResourceName;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Refuses a redeclaration of a queue or an exchange that differs from the existing one. */
record RedeclarationCheck(ResourceName subject) {
    RedeclarationCheck field(String name, Object received, Object current) {
        if (!received.equals(current)) {
            throw differs(name, "'" + received + "'", "'" + current + "'");
        }
        return this;
    }

    void arguments(List<String> names, FieldTable received, FieldTable current) {
        for (String name : names) {
            FieldValue now = received.get(name);
            FieldValue before = current.get(name);
            if (now != null && before != null) {
                if (!same(name, now, before)) {
                    throw differs(name, "'" + now + "'", "'" + before + "'");
                }
            } else if (now != null || before != null) {
                throw differs(name, describe(now), describe(before));
            }
        }
    }

    /**
     * A number is the same in any width, and as a string of digits. As in RabbitMQ, 10.0 is not 10, unless the argument
     * takes fractions: JSON tools write 2.0 back as 2.
     */
    private static boolean same(String name, FieldValue one, FieldValue other) {
        boolean differInKind = one.type().isFloatingPoint() != other.type().isFloatingPoint();
        if ((one.isString() && other.isString()) || (differInKind && !name.equals(RetryPolicy.MULTIPLIER))) {
            return one.matches(other);
        }
        BigDecimal number = one.numberOrDigits();
        BigDecimal otherNumber = other.numberOrDigits();
        if (number == null || otherNumber == null) {
            return one.matches(other);
        }
        return number.compareTo(otherNumber) == 0;
    }

    private static String describe(@Nullable FieldValue value) {
        return value == null ? "none" : "the value '%s' of type '%s'".formatted(value, value.type());
    }

    private Refusal differs(String name, String received, String current) {
        return Refusal.preconditionFailed("inequivalent arg '%s' for %s: received %s but current is %s"
                .formatted(name, subject, received, current));
    }
}
