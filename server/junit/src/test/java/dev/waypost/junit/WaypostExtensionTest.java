package dev.waypost.junit;

import static com.rabbitmq.client.MessageProperties.PERSISTENT_BASIC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import dev.waypost.Waypost;
import java.net.URI;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class WaypostExtensionTest {
    @RegisterExtension
    final WaypostExtension waypost = WaypostExtension.create(builder -> builder.maxChannels(7));

    @Test
    void aRestartKeepsAddressSettingsAndMessages() throws Exception {
        URI uri = waypost.amqpUri();
        try (Connection connection = connect(uri)) {
            Channel channel = connection.createChannel();
            channel.queueDeclare("orders", true, false, false, null);
            channel.confirmSelect();
            channel.basicPublish("", "orders", PERSISTENT_BASIC, new byte[] {42});
            channel.waitForConfirmsOrDie();
        }
        Waypost before = waypost.broker();

        assertThat(waypost.restart()).isNotSameAs(before).isSameAs(waypost.broker());
        try (Connection connection = connect(uri)) {
            assertThat(connection.getChannelMax()).isEqualTo(7);
            assertThat(connection.createChannel().basicGet("orders", true).getBody())
                    .containsExactly(42);
        }
    }

    @Test
    void aParameterIsTheRegisteredBroker(Waypost broker) {
        assertThat(broker).isSameAs(waypost.broker());
    }

    @Test
    void anExtensionThatIsNotRegisteredSaysSo() {
        assertThatIllegalStateException()
                .isThrownBy(WaypostExtension.create()::broker)
                .withMessageContaining("@RegisterExtension");
    }

    private static Connection connect(URI uri) throws Exception {
        ConnectionFactory factory = new ConnectionFactory();
        factory.setUri(uri);
        return factory.newConnection();
    }
}
