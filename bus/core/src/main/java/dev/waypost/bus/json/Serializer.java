package dev.waypost.bus.json;

import java.io.IOException;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/** Turns payloads into bytes and back. A {@code byte[]} payload bypasses the serializer. */
public interface Serializer {
    /**
     * JSON, with Jackson 3 if the application has it and Jackson 2 otherwise. It reads older and newer events: unknown
     * properties are ignored, absent ones are null or zero, and an unknown constant is its enum's default or null. A
     * value that does not fit its type is refused.
     */
    static Serializer json() {
        return jackson(false);
    }

    /** The same, but as .NET writes it: names are written in PascalCase, and read in any case. */
    static Serializer pascalCaseJson() {
        return jackson(true);
    }

    /** JSON for maps and lists that are passed on: fractions are read as {@code BigDecimal}, so no digit is lost. */
    static Serializer exactJson() {
        return hasJackson3() ? Jackson3Serializer.exact() : Jackson2Serializer.exact();
    }

    private static Serializer jackson(boolean pascalCase) {
        return hasJackson3() ? Jackson3Serializer.standard(pascalCase) : Jackson2Serializer.standard(pascalCase);
    }

    private static boolean hasJackson3() {
        try {
            Class.forName("tools.jackson.databind.ObjectMapper", false, Serializer.class.getClassLoader());
            return true;
        } catch (ClassNotFoundException absent) {
            return false;
        }
    }

    byte[] serialize(Object payload) throws IOException;

    /** An exception or a null sends the message to the dead queue. */
    @Nullable
    Object deserialize(byte[] body, Type type) throws IOException;

    default String contentType() {
        return "application/json";
    }
}
