package dev.waypost.bus.json;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.util.EnumSet;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.DeserializationProblemHandler;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.exc.InvalidFormatException;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.type.MapType;

/** Fits the {@link CompatibilityRules} into Jackson 3. */
@SuppressWarnings("serial") // Mappers are not serialized.
final class Jackson3Compatibility {
    private Jackson3Compatibility() {}

    static ObjectMapper addedToCopyOf(ObjectMapper mapper) {
        return mapper.rebuild()
                .addModule(new SimpleModule("waypost").setDeserializerModifier(new Scalars()))
                .addModule(new SimpleModule("waypost-maps").setDeserializerModifier(new Maps()))
                .withConfigOverride(
                        EnumSet.class, it -> it.setNullHandling(JsonSetter.Value.forContentNulls(Nulls.SKIP)))
                .addHandler(new NewConstants())
                .enable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
                .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                .disable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
                .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
                .build();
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

    private static final class Scalars extends ValueDeserializerModifier {
        @Override
        public ValueDeserializer<?> modifyDeserializer(
                DeserializationConfig config, BeanDescription.Supplier description, ValueDeserializer<?> standard) {
            Class<?> type = standard.handledType();
            return type.isPrimitive() || CompatibilityRules.isWholeNumber(type) ? new Scalar(type, standard) : standard;
        }
    }

    /** Tells an absent value from a null, and 12.0 from 12.7. Jackson's features treat each pair alike. */
    private static final class Scalar extends DelegatingDeserializer {
        private final Class<?> type;

        Scalar(Class<?> type, ValueDeserializer<?> standard) {
            super(standard);
            this.type = type;
        }

        @Override
        protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> standard) {
            return new Scalar(type, standard);
        }

        @Override
        public @Nullable Object getAbsentValue(DeserializationContext context) {
            return CompatibilityRules.absentValue(type);
        }

        @Override
        public Object deserialize(JsonParser parser, DeserializationContext context) {
            return parser.hasToken(JsonToken.VALUE_NUMBER_FLOAT) && CompatibilityRules.isWholeNumber(type)
                    ? CompatibilityRules.wholeNumber(type, parser.getDecimalValue())
                    : super.deserialize(parser, context);
        }
    }

    private static final class Maps extends ValueDeserializerModifier {
        private final CompatibilityRules rules = new CompatibilityRules();

        @Override
        public ValueDeserializer<?> modifyMapDeserializer(
                DeserializationConfig config,
                MapType type,
                BeanDescription.Supplier description,
                ValueDeserializer<?> standard) {
            // A value handler is the field's own way to read its keys.
            var key = type.getKeyType();
            return key.isEnumType() && key.getValueHandler() == null ? new KnownKeys(key, rules, standard) : standard;
        }
    }

    /** Reads a map without the entries whose keys are new constants. */
    private static final class KnownKeys extends DelegatingDeserializer {
        private final JavaType keyType;
        private final CompatibilityRules rules;

        KnownKeys(JavaType keyType, CompatibilityRules rules, ValueDeserializer<?> standard) {
            super(standard);
            this.keyType = keyType;
            this.rules = rules;
        }

        @Override
        protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> standard) {
            return new KnownKeys(keyType, rules, standard);
        }

        @Override
        public Object deserialize(JsonParser parser, DeserializationContext context) {
            if (!parser.isExpectedStartObjectToken()) {
                return super.deserialize(parser, context);
            }
            var known = context.bufferForInputBuffering(parser);
            known.writeStartObject();
            while (parser.nextToken() == JsonToken.PROPERTY_NAME) {
                if (isNew(parser.currentName(), context)) {
                    rules.logSkippedKey(keyType.getRawClass(), parser.currentName());
                    parser.nextToken();
                    parser.skipChildren();
                } else {
                    known.copyCurrentStructure(parser);
                }
            }
            known.writeEndObject();
            return super.deserialize(known.asParserOnFirstToken(context), context);
        }

        private boolean isNew(String key, DeserializationContext context) {
            try {
                context.findKeyDeserializer(keyType, null).deserializeKey(key, context);
                return false;
            } catch (InvalidFormatException e) {
                return CompatibilityRules.isNewConstant(keyType.getRawClass(), key);
            }
        }
    }
}
