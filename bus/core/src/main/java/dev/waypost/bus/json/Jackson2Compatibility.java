package dev.waypost.bus.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.deser.DeserializationProblemHandler;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import com.fasterxml.jackson.databind.exc.InvalidFormatException;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.type.MapType;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Fits the {@link CompatibilityRules} into Jackson 2. */
@SuppressWarnings("serial") // Mappers are not serialized.
final class Jackson2Compatibility {
    private Jackson2Compatibility() {}

    static ObjectMapper addedToCopyOf(ObjectMapper mapper) {
        // The copying constructor, since copy() refuses an application's subclass.
        return new ObjectMapper(mapper) {}.registerModule(
                        new SimpleModule("waypost").setDeserializerModifier(new Scalars()))
                .registerModule(new SimpleModule("waypost-maps").setDeserializerModifier(new Maps()))
                .addHandler(new NewConstants())
                .enable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
                .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                .disable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
                .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT);
    }

    private static final class NewConstants extends DeserializationProblemHandler {
        private final CompatibilityRules rules = new CompatibilityRules();

        @Override
        public @Nullable Object handleWeirdStringValue(
                DeserializationContext context, Class<?> type, String value, String problem) {
            return CompatibilityRules.isNewConstant(type, value) ? rules.fallbackFor(type, value) : NOT_HANDLED;
        }

        /** An enum's own creator refuses a value by throwing. */
        @Override
        public @Nullable Object handleInstantiationProblem(
                DeserializationContext context, Class<?> type, Object value, Throwable problem) {
            return problem instanceof IllegalArgumentException && CompatibilityRules.isNewConstant(type, value)
                    ? rules.fallbackFor(type, value)
                    : NOT_HANDLED;
        }
    }

    private static final class Scalars extends BeanDeserializerModifier {
        @Override
        public JsonDeserializer<?> modifyDeserializer(
                DeserializationConfig config, BeanDescription description, JsonDeserializer<?> standard) {
            // The description of Long is that of long.
            Class<?> type = standard.handledType();
            return type.isPrimitive() || CompatibilityRules.isWholeNumber(type) ? new Scalar(type, standard) : standard;
        }
    }

    /** Tells an absent value from a null, and 12.0 from 12.7. Jackson's features treat each pair alike. */
    private static final class Scalar extends DelegatingDeserializer {
        private final Class<?> type;

        Scalar(Class<?> type, JsonDeserializer<?> standard) {
            super(standard);
            this.type = type;
        }

        @Override
        protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> standard) {
            return new Scalar(type, standard);
        }

        @Override
        public @Nullable Object getAbsentValue(DeserializationContext context) {
            return CompatibilityRules.absentValue(type);
        }

        @Override
        public Object deserialize(JsonParser parser, DeserializationContext context) throws IOException {
            return parser.hasToken(JsonToken.VALUE_NUMBER_FLOAT) && CompatibilityRules.isWholeNumber(type)
                    ? CompatibilityRules.wholeNumber(type, parser.getDecimalValue())
                    : super.deserialize(parser, context);
        }
    }

    private static final class Maps extends BeanDeserializerModifier {
        private final CompatibilityRules rules = new CompatibilityRules();

        @Override
        public JsonDeserializer<?> modifyMapDeserializer(
                DeserializationConfig config, MapType type, BeanDescription description, JsonDeserializer<?> standard) {
            // A value handler is the field's own way to read its keys.
            var key = type.getKeyType();
            return key.isEnumType() && key.getValueHandler() == null ? new KnownKeys(key, rules, standard) : standard;
        }
    }

    /** Reads a map without the entries whose keys are new constants. */
    private static final class KnownKeys extends DelegatingDeserializer {
        private final JavaType keyType;
        private final CompatibilityRules rules;

        KnownKeys(JavaType keyType, CompatibilityRules rules, JsonDeserializer<?> standard) {
            super(standard);
            this.keyType = keyType;
            this.rules = rules;
        }

        @Override
        protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> standard) {
            return new KnownKeys(keyType, rules, standard);
        }

        @Override
        public Object deserialize(JsonParser parser, DeserializationContext context) throws IOException {
            if (!parser.isExpectedStartObjectToken()) {
                return super.deserialize(parser, context);
            }
            var known = context.bufferForInputBuffering(parser);
            known.writeStartObject();
            while (parser.nextToken() == JsonToken.FIELD_NAME) {
                if (isNew(parser.currentName(), context)) {
                    rules.logSkippedKey(keyType.getRawClass(), parser.currentName());
                    parser.nextToken();
                    parser.skipChildren();
                } else {
                    known.copyCurrentStructure(parser);
                }
            }
            known.writeEndObject();
            return super.deserialize(known.asParserOnFirstToken(), context);
        }

        private boolean isNew(String key, DeserializationContext context) throws IOException {
            try {
                context.findKeyDeserializer(keyType, null).deserializeKey(key, context);
                return false;
            } catch (InvalidFormatException e) {
                return CompatibilityRules.isNewConstant(keyType.getRawClass(), key);
            }
        }
    }
}
