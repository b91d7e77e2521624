package dev.waypost;

import static dev.waypost.fixture.ChannelActions.declare;
import static dev.waypost.fixture.ChannelActions.drain;
import static dev.waypost.fixture.ChannelActions.readyCount;
import static dev.waypost.fixture.ChannelActions.send;
import static dev.waypost.fixture.CloseReason.closeReasonOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AuthenticationFailureException;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.waypost.fixture.RecordingConsumer;
import dev.waypost.fixture.TestBroker;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class BrokerRestartTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker();

    @Test
    void durableThingsAreKeptAndUnacknowledgedMessagesReturn() throws Exception {
        Channel channel = broker.channel();
        channel.exchangeDeclare("x", "topic", true);
        declare(channel, "q", Map.of());
        channel.queueBind("q", "x", "a.*");
        send(channel, "q", "acked", "out", "ready");
        channel.basicAck(channel.basicGet("q", false).getEnvelope().getDeliveryTag(), false);
        channel.basicGet("q", false);

        broker.restart();
        channel = broker.channel();
        channel.basicPublish("x", "a.b", null, "routed".getBytes(UTF_8));

        RecordingConsumer consumer = new RecordingConsumer(channel, "q");
        assertThat(consumer.awaitBodies(3)).containsExactly("out", "ready", "routed");
        assertThat(consumer.awaitDeliveries(3).get(0).getEnvelope().isRedeliver())
                .isTrue();
    }

    @Test
    void transientAndExclusiveThingsAreDropped() throws Exception {
        Channel before = broker.channel();
        before.exchangeDeclare("x", "fanout", false);
        before.queueDeclare("transient", false, false, false, null);
        before.queueDeclare("exclusive", true, true, false, null);

        broker.restart();

        for (String queue : List.of("transient", "exclusive")) {
            Channel channel = broker.channel();
            assertThat(closeReasonOf(channel, () -> channel.queueDeclarePassive(queue))
                            .code())
                    .isEqualTo(404);
        }
        Channel channel = broker.channel();
        assertThat(closeReasonOf(channel, () -> channel.exchangeDeclarePassive("x"))
                        .code())
                .isEqualTo(404);
    }

    @Test
    void theFirstAdministratorReplacesGuestAndIsKept() throws Exception {
        broker.settings().administrator("zoë", "пароль");
        assertThatThrownBy(broker::channel).isInstanceOf(AuthenticationFailureException.class);

        broker.settings().administrator("zoë", "another");
        broker.restart();

        assertThat(logIn("zoë", "пароль").isOpen()).isTrue();
        assertThatThrownBy(() -> logIn("zoë", "another")).isInstanceOf(AuthenticationFailureException.class);
    }

    @Test
    void virtualHostsKeepTheirQueuesApart() throws Exception {
        broker.settings().virtualHost("shop");
        Channel shop = broker.connect(factory -> factory.setVirtualHost("shop")).createChannel();
        declare(shop, "q", Map.of());
        send(shop, "q", "order");
        declare(broker.channel(), "q", Map.of());
        assertThat(readyCount(shop, "q")).isOne();

        broker.restart();

        assertThat(drain(broker.channel(), "q")).isEmpty();
        assertThat(drain(
                        broker.connect(factory -> factory.setVirtualHost("shop"))
                                .createChannel(),
                        "q"))
                .containsExactly("order");
    }

    private Connection logIn(String user, String password) throws Exception {
        return broker.connect(factory -> {
            factory.setUsername(user);
            factory.setPassword(password);
        });
    }
}
