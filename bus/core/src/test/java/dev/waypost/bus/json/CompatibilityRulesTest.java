package dev.waypost.bus.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CompatibilityRulesTest {
    enum Plain {
        PAID
    }

    enum Named {
        PAID,
        UNKNOWN
    }

    enum Marked {
        PAID,
        UNKNOWN,
        @JsonEnumDefaultValue
        OTHER
    }

    enum Created {
        PAID,
        UNKNOWN;

        @JsonCreator
        static Created of(String name) {
            return valueOf(name);
        }
    }

    record Order(int amount, boolean gift, Long weight, Plain plain, Named named, Marked marked, Created created) {}

    @SuppressWarnings("ArrayRecordComponent")
    record Strict(@JsonProperty(required = true) int amount, Map<Named, Integer> counts, int[] sizes) {}

    record Many(List<Plain> list, EnumSet<Plain> flags, Set<Named> named, Map<String, Plain> values) {}

    record Keyed(
            Map<Named, BigDecimal> sums, EnumMap<Plain, List<Integer>> lists, Map<Created, Long> made, int after) {}

    @SuppressWarnings("serial")
    static final class OwnMapper extends com.fasterxml.jackson.databind.ObjectMapper {}

    static List<Serializer> serializers() {
        return List.of(
                Jackson2Serializer.standard(false),
                Jackson3Serializer.standard(false),
                Jackson2Serializer.tolerant(new OwnMapper()),
                Jackson3Serializer.tolerant(new tools.jackson.databind.ObjectMapper()));
    }

    private static Object read(Serializer serializer, String json, Class<?> type) throws IOException {
        return serializer.deserialize(json.replace('\'', '"').getBytes(UTF_8), type);
    }

    @ParameterizedTest
    @MethodSource("serializers")
    void addedAndRemovedFieldsAreRead(Serializer serializer) throws IOException {
        assertThat(read(serializer, "{'weight':12.0,'more':{'a':[1]}}", Order.class))
                .isEqualTo(new Order(0, false, 12L, null, null, null, null));
    }

    @ParameterizedTest
    @MethodSource("serializers")
    void anUnknownConstantIsTheEnumsDefaultOrNull(Serializer serializer) throws IOException {
        assertThat(read(serializer, "{'plain':'NEW','named':'NEW','marked':'NEW','created':'NEW'}", Order.class))
                .isEqualTo(new Order(0, false, null, null, Named.UNKNOWN, Marked.OTHER, Created.UNKNOWN));
    }

    @ParameterizedTest
    @MethodSource("serializers")
    void anUnknownConstantLeavesTheRestOfACollection(Serializer serializer) throws IOException {
        String json = "{'list':['NEW','PAID'],'flags':['NEW','PAID'],'named':['NEW','PAID'],'values':{'a':'NEW'}}";

        assertThat(read(serializer, json, Many.class))
                .isEqualTo(new Many(
                        Arrays.asList(null, Plain.PAID),
                        EnumSet.of(Plain.PAID),
                        Set.of(Named.UNKNOWN, Named.PAID),
                        Collections.singletonMap("a", null)));
    }

    @ParameterizedTest
    @MethodSource("serializers")
    void anEntryWithAnUnknownKeyIsLeftOut(Serializer serializer) throws IOException {
        String json = "{'sums':{'NEW':1,'PAID':0.12345678901234567890,'NEWER':2},'lists':{'NEW':[{}],'PAID':[1]},"
                + "'made':{'NEW':1,'PAID':2.0},'after':7}";

        assertThat(read(serializer, json, Keyed.class))
                .isEqualTo(new Keyed(
                        Map.of(Named.PAID, new BigDecimal("0.12345678901234567890")),
                        new EnumMap<>(Map.of(Plain.PAID, List.of(1))),
                        Map.of(Created.PAID, 2L),
                        7));
    }

    @ParameterizedTest
    @MethodSource("serializers")
    void aValueThatDoesNotFitIsRefused(Serializer serializer) {
        for (String json : List.of(
                "{'amount':null}",
                "{'amount':''}",
                "{'amount':12.7}",
                "{'weight':12.7}",
                "{'amount':3000000000}",
                "{'amount':1e999999999}",
                "{'amount':'many'}",
                "{'gift':null}",
                "{'named':'paid'}",
                "{'named':7}",
                "{'named':{}}")) {
            assertThat(catchThrowable(() -> read(serializer, json, Order.class)))
                    .as(json)
                    .isNotNull();
        }
        for (String json : List.of("{}", "{'amount':1,'counts':{'paid':1}}", "{'amount':1,'sizes':[1.5]}")) {
            assertThat(catchThrowable(() -> read(serializer, json, Strict.class)))
                    .as(json)
                    .isNotNull();
        }
    }
}
