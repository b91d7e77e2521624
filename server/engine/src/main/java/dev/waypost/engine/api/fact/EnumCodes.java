package dev.waypost.engine.api.fact;

import dev.waypost.store.disk.StoreException;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.function.ToIntFunction;

/** Finds the constants of an enum by the codes that they are stored under. */
public final class EnumCodes {
    private EnumCodes() {}

    public static <E extends Enum<E>> IntFunction<E> lookUp(E[] constants, ToIntFunction<E> codeOf) {
        // An array, since every fact is looked up when it is applied and when it is indexed.
        E[] byCode = Arrays.copyOf(
                constants, Arrays.stream(constants).mapToInt(codeOf).max().orElse(0) + 1);
        Arrays.fill(byCode, null);
        for (E constant : constants) {
            byCode[codeOf.applyAsInt(constant)] = constant;
        }
        return code -> {
            E constant = code >= 0 && code < byCode.length ? byCode[code] : null;
            if (constant == null) {
                throw new StoreException("the data folder was written by a newer Waypost: %s %d is unknown"
                        .formatted(constants[0].getDeclaringClass().getSimpleName(), code));
            }
            return constant;
        };
    }
}
