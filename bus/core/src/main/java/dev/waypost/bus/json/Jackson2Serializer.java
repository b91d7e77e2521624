package dev.waypost.bus.json;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/** JSON through a Jackson 2 mapper. */
public final class Jackson2Serializer implements Serializer {
    private final ObjectMapper mapper;

    /** With the mapper just as it is set up. */
    public Jackson2Serializer(ObjectMapper mapper) {
        this.mapper = mapper;
    }

    /** With a copy of the mapper that reads older and newer events as {@link Serializer#json()} does. */
    public static Serializer tolerant(ObjectMapper mapper) {
        return new Jackson2Serializer(Jackson2Compatibility.addedToCopyOf(mapper));
    }

    static Serializer exact() {
        return new Jackson2Serializer(JsonMapper.builder()
                .enable(
                        DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS,
                        DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                .build());
    }

    static Serializer standard(boolean pascalCase) {
        var builder = JsonMapper.builder()
                .findAndAddModules()
                .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                .disable(SerializationFeature.FAIL_ON_EMPTY_BEANS)
                .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
                .disable(SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS);
        if (pascalCase) {
            builder.propertyNamingStrategy(PropertyNamingStrategies.UPPER_CAMEL_CASE)
                    .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_PROPERTIES);
        }
        return tolerant(builder.build());
    }

    @Override
    public byte[] serialize(Object payload) throws IOException {
        return mapper.writeValueAsBytes(payload);
    }

    @Override
    public @Nullable Object deserialize(byte[] body, Type type) throws IOException {
        return mapper.readValue(body, mapper.constructType(type));
    }
}
