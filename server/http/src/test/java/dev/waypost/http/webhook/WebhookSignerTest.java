package dev.waypost.http.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WebhookSignerTest {
    /** The test vector of the specification's reference libraries. */
    @ParameterizedTest
    @ValueSource(strings = {"whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", "MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"})
    void signsAsTheSpecificationDoes(String secret) {
        byte[] body = "{\"test\": 2432232314}".getBytes(UTF_8);

        assertThat(new WebhookSigner(secret).sign("msg_p5jXN8AQM9LWM0D4loKWxJek", 1614265330, body))
                .isEqualTo("v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
    }

    @ParameterizedTest
    @ValueSource(strings = {"hunter2", "whsec_c2hvcnQ=", "whsec_not Base64 although it is long enough!"})
    void aMalformedSecretIsRefusedWithoutBeingRepeated(String secret) {
        assertThatThrownBy(() -> new WebhookSigner(secret))
                .hasMessageContaining("24 to 64 bytes")
                .hasMessageNotContaining(secret)
                .hasNoCause();
    }
}
