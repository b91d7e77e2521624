package dev.waypost.http.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonBodyTest {
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 100_000})
    void textComesBackAsText(int times) {
        String text = "an \"order\" of é\n\uD83D\uDE00 \0 and more".repeat(times);
        JsonBody body = JsonBody.of(ByteBuffer.wrap(text.getBytes(UTF_8)));

        assertThat(body.encoding()).isEqualTo("string");
        assertThat(written(body)).isEqualTo(text);
    }

    @Test
    void otherBytesAndALargeBodyOfControlCharactersComeInBase64() {
        for (byte[] bytes : List.of(new byte[] {'a', (byte) 0xC3}, new byte[2 << 20])) {
            JsonBody body = JsonBody.of(ByteBuffer.wrap(bytes));

            assertThat(body.encoding()).isEqualTo("base64");
            assertThat(Base64.getDecoder().decode(written(body))).isEqualTo(bytes);
        }
    }

    private static String written(JsonBody body) {
        return Json.parse(Json.bytes(Json.object().putPOJO("body", body)))
                .get("body")
                .asText();
    }
}
