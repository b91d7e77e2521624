package dev.waypost.input;

import static dev.waypost.fixture.ChannelActions.declare;
import static dev.waypost.fixture.ChannelActions.send;
import static dev.waypost.fixture.RawFrames.consume;
import static dev.waypost.fixture.RawFrames.frame;
import static dev.waypost.fixture.RawFrames.method;
import static dev.waypost.fixture.RawFrames.openChannel;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.rabbitmq.client.AuthenticationFailureException;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waypost.fixture.CloseReason;
import dev.waypost.fixture.RawClient;
import dev.waypost.fixture.RecordingConsumer;
import dev.waypost.fixture.TestBroker;
import dev.waypost.fixture.WireBytes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HandshakeTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker();

    @ParameterizedTest
    @ValueSource(strings = {"GET / HTTP/1.1\r\n\r\n", "AMQP\0\1\0\0", "AMQP\3\1\0\0"})
    void aWrongProtocolHeaderIsAnsweredWithTheRightOne(String greeting) throws Exception {
        RawClient client = broker.raw().write(new WireBytes().raw(greeting.getBytes(UTF_8)));

        assertThat(client.readToEnd()).containsExactly('A', 'M', 'Q', 'P', 0, 0, 9, 1);
    }

    @ParameterizedTest
    @CsvSource({"guest,wrong", "nobody,guest"})
    void aFailedLoginDoesNotTellWhatWasWrong(String user, String password) {
        assertThatThrownBy(() -> broker.connect(factory -> {
                    factory.setUsername(user);
                    factory.setPassword(password);
                }))
                .isInstanceOf(AuthenticationFailureException.class)
                .hasMessage("ACCESS_REFUSED - Login was refused using authentication mechanism PLAIN."
                        + " For details see the broker logfile.");
    }

    @Test
    void aKnownPasswordDoesNotWaitBehindWrongOnes() throws Exception {
        broker.settings().administrator("ada", "secret").loginTimeout(Duration.ofMinutes(2));
        Consumer<ConnectionFactory> asAda = factory -> {
            factory.setUsername("ada");
            factory.setPassword("secret");
            factory.setHandshakeTimeout(240_000);
        };
        broker.connect(asAda);
        WireBytes wantsReason =
                new WireBytes().shortText("authentication_failure_close").octets('t', 1);
        WireBytes client = new WireBytes().shortText("capabilities").octets('F').sized(wantsReason);
        WireBytes fields = new WireBytes()
                .sized(client)
                .shortText("PLAIN")
                .longText("\0ada\0stale")
                .shortText("en_US");
        List<RawClient> mistaken = new ArrayList<>();
        for (int i = 0; i < 40; i++) {
            mistaken.add(broker.raw().greet().write(method(0, 10, 11, fields)));
        }

        broker.connect(asAda);

        assertThat(mistaken.get(30).hasUnreadBytes()).isFalse();
        assertThat(mistaken.get(0).awaitClose().code()).isEqualTo(403);
    }

    @Test
    void amqplainLogsIn() throws Exception {
        WireBytes login = new WireBytes().shortText("LOGIN").octets('S').longText("guest");
        login.shortText("PASSWORD").octets('S').longText("guest");
        WireBytes fields =
                new WireBytes().int32(0).shortText("AMQPLAIN").sized(login).shortText("en_US");

        assertThat(broker.raw().greet().write(method(0, 10, 11, fields)).read().is(10, 30))
                .isTrue();
    }

    @Test
    void anUnknownVirtualHostIsNamed() {
        Throwable thrown = catchThrowable(() -> broker.connect(factory -> factory.setVirtualHost("nowhere")));

        assertThat(CloseReason.of((ShutdownSignalException) thrown.getCause()))
                .isEqualTo(CloseReason.ofConnection(530, "NOT_ALLOWED - vhost nowhere not found", 10, 40));
    }

    @Test
    void noStepOfTheLoginCanBeSkipped() throws Exception {
        WireBytes open = method(0, 10, 40, new WireBytes().shortText("/").int16(0));

        assertThat(broker.raw().greet().write(open).awaitClose().code()).isEqualTo(504);
        assertThat(broker.raw().greet().tune(1, 4096, 0).awaitClose().code()).isEqualTo(504);
        assertThat(broker.raw().logIn().write(openChannel(1)).awaitClose().code())
                .isEqualTo(505);
    }

    @ParameterizedTest
    @CsvSource({"2048,4096,channel_max = 2048", "1,4095,frame_max = 4095", "1,131073,frame_max = 131073"})
    void tuningBeyondTheOfferIsRefused(int channelMax, int frameMax, String reason) throws Exception {
        CloseReason closeReason =
                broker.raw().logIn().tune(channelMax, frameMax, 0).awaitClose();

        assertThat(closeReason.code()).isEqualTo(530);
        assertThat(closeReason.text()).contains(reason);
    }

    @Test
    void aSilentClientIsDroppedAtTheLoginTimeout() throws Exception {
        broker.settings().loginTimeout(Duration.ofSeconds(1));
        RawClient mute = broker.raw();

        assertThat(broker.raw().greet().awaitClose())
                .isEqualTo(CloseReason.ofConnection(
                        320, "CONNECTION_FORCED - no login within login-timeout 1000 ms", 0, 0));
        assertThat(mute.readToEnd()).isEmpty();
    }

    @Test
    void aClientThatMissesHeartbeatsIsDroppedAndItsMessagesReturn() throws Exception {
        Channel bystander = broker.channel();
        declare(bystander, "q", Map.of());
        send(bystander, "q", "held");
        RawClient client = broker.raw().logIn().tune(1, 4096, 1).openHost();
        client.write(consume("q", false)).skipTo(60, 60);

        assertThat(client.readToEnd()).endsWith(frame(8, 0, new WireBytes()).toArray());
        assertThat(new RecordingConsumer(bystander, "q").awaitBodies(1)).containsExactly("held");
    }
}
