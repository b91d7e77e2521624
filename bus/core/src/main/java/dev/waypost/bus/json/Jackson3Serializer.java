package dev.waypost.bus.json;

import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.json.JsonMapper;

/** JSON through a Jackson 3 mapper. */
public final class Jackson3Serializer implements Serializer {
    private final ObjectMapper mapper;

    /** With the mapper just as it is set up. */
    public Jackson3Serializer(ObjectMapper mapper) {
        this.mapper = mapper;
    }

    /** With a copy of the mapper that reads older and newer events as {@link Serializer#json()} does. */
    public static Serializer tolerant(ObjectMapper mapper) {
        return new Jackson3Serializer(Jackson3Compatibility.addedToCopyOf(mapper));
    }

    static Serializer exact() {
        return new Jackson3Serializer(JsonMapper.builder()
                .enable(
                        DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS,
                        DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                .build());
    }

    static Serializer standard(boolean pascalCase) {
        var builder = JsonMapper.builder().findAndAddModules();
        if (pascalCase) {
            builder.propertyNamingStrategy(PropertyNamingStrategies.UPPER_CAMEL_CASE)
                    .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_PROPERTIES);
        }
        return tolerant(builder.build());
    }

    @Override
    public byte[] serialize(Object payload) {
        return mapper.writeValueAsBytes(payload);
    }

    @Override
    public @Nullable Object deserialize(byte[] body, Type type) {
        return mapper.readValue(body, mapper.constructType(type));
    }
}
