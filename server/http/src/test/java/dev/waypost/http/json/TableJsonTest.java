package dev.waypost.http.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.MessageProperties;
import dev.waypost.engine.api.message.MessageProperty;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TableJsonTest {
    @Test
    void aTableComesBackAsItWasGiven() {
        String json = """
                {"array":[1,"two",[true],{"k":null}],"big":9007199254740993,"double":2.0,"empty":{},"é":"ü"}""";

        assertThat(TableJson.json(TableJson.read(parse(json), "headers"))).hasToString(json);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "7401",
                "62ff",
                "42ff",
                "73fffe",
                "75fffe",
                "49ffffffff",
                "69ffffffff",
                "6c8000000000000000",
                "663dcccccd",
                "667fc00000",
                "644000000000000000",
                "643ff8000000000000",
                "64fff0000000000000",
                "440200000096",
                "4400ffffffff",
                "44ff7fffffff",
                "540000000065000000",
                "56",
                "5300000002fffe",
                "780000000161",
                "7800000001ff",
                "410000000742014900000001",
                "4600000008017a420101616202"
            })
    void aValueOfEveryTypeComesBackByteForByteWithItsTypeName(String value) {
        FieldTable table = FieldTable.parse(ByteBuffer.wrap(HexFormat.of().parseHex("0176" + value)), 5);

        assertThat(TableJson.read(parse(TableJson.json(table).toString()), TypeHints.of(table), "t")
                        .bytes())
                .isEqualTo(table.bytes());
    }

    @ParameterizedTest
    @CsvSource({
        "256, unsignedbyte",
        "1.5, signedint",
        "1, integer",
        "true, double",
        "1, bool",
        "1, binary",
        "1e10, decimal 0"
    })
    void aValueThatItsTypeCannotHoldIsRefused(String value, String type) {
        assertThatThrownBy(() -> TableJson.read(
                        parse("{\"v\":" + value + "}"), Json.object().put("v", type), "t"))
                .hasMessage("'t.v' is not a value of the type '%s' that is given for it", type);
    }

    @Test
    void aPropertyThatIsNotTextIsInBase64() {
        MessageProperties binary = MessageProperties.NONE.with(MessageProperty.CORRELATION_ID, new byte[] {-1, 0});
        JsonNode json = MessageJson.json(binary);

        assertThat(json).hasToString("{\"correlation_id\":\"/wA=\",\"types\":{\"correlation_id\":\"base64\"}}");
        assertThat(MessageJson.PROPERTIES.reader().read(json, "properties").bytes(MessageProperty.CORRELATION_ID))
                .containsExactly(-1, 0);
    }

    @Test
    void theOrderOfFieldsMakesNoDifference() {
        assertThat(TableJson.read(parse("{\"a\":1,\"b\":2}"), "t"))
                .isEqualTo(TableJson.read(parse("{\"b\":2,\"a\":1}"), "t"));
    }

    @Test
    void whatAmqpCannotHoldIsRefusedWithItsPlace() {
        assertThatThrownBy(() -> TableJson.read(parse("{\"a\":[{\"n\":9223372036854775808}]}"), "t"))
                .hasMessage("'t.a[0].n' is a number that does not fit in 64 bits");
        assertThatThrownBy(() -> TableJson.read(parse("{\"" + "é".repeat(128) + "\":1}"), "t"))
                .hasMessage("'t' has a name of more than 255 bytes");
        assertThatThrownBy(() -> parse("[".repeat(100_000))).hasMessageContaining("nested deeper than 100");
    }

    @Test
    void everyPropertyComesBackAsItWasGiven() {
        String json = """
                {"content_type":"a","content_encoding":"b","headers":{"h":1},"delivery_mode":2,"priority":200,\
                "correlation_id":"c","reply_to":"d","expiration":"5","message_id":"e","timestamp":1700000000,\
                "type":"f","user_id":"g","app_id":"h","cluster_id":"i"}""";

        assertThat(MessageJson.json(MessageJson.PROPERTIES.reader().read(parse(json), "properties")))
                .hasToString(json);
    }

    private static JsonNode parse(String json) {
        return Json.parse(json.getBytes(UTF_8));
    }
}
