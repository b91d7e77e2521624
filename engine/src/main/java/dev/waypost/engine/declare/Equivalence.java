package dev.waypost.engine.declare;

import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.field.FieldValue;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.refusal.Resource;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Refuses a second declaration that differs from the first. */
final class Equivalence {
    private final Resource subject;

    Equivalence(Resource subject) {
        this.subject = subject;
    }

    Equivalence field(String name, Object received, Object current) {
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
                if (!same(now, before)) {
                    throw differs(name, "'" + now + "'", "'" + before + "'");
                }
            } else if (now != null || before != null) {
                throw differs(name, describe(now), describe(before));
            }
        }
    }

    /** A number is the same whatever its type, and as a string of digits: JSON and other tools do not keep types. */
    private static boolean same(FieldValue one, FieldValue other) {
        if (one.isString() && other.isString()) {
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
