package dev.waypost.engine.api.fact;

import dev.waypost.store.disk.StoreException;
import java.util.function.IntFunction;
import java.util.function.ToIntFunction;
import org.agrona.collections.Int2ObjectHashMap;

/** Finds the constants of an enum by the codes that they are stored under. */
public final class EnumCodes {
    private EnumCodes() {}

    public static <E extends Enum<E>> IntFunction<E> lookUp(E[] constants, ToIntFunction<E> codeOf) {
        Int2ObjectHashMap<E> byCode = new Int2ObjectHashMap<>();
        for (E constant : constants) {
            byCode.put(codeOf.applyAsInt(constant), constant);
        }
        return code -> {
            E constant = byCode.get(code);
            if (constant == null) {
                throw new StoreException("the data folder was written by a newer Waypost: %s %d is unknown"
                        .formatted(constants[0].getDeclaringClass().getSimpleName(), code));
            }
            return constant;
        };
    }
}
