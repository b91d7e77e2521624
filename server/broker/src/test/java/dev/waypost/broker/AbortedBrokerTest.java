package dev.waypost.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.waypost.fixture.TestBroker;
import dev.waypost.store.OfflineStore;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AbortedBrokerTest {
    @Test
    void whoeverStillHoldsItsContextDoesNotKeepItsStateOnTheHeap(@TempDir Path folder) throws Exception {
        Broker broker = Broker.start(LowAndFailingDiskTest.settings(folder, 0, OfflineStore.SETTINGS));
        Connection connection = TestBroker.factoryFor(broker.amqpAddress()).newConnection();
        Channel channel = connection.createChannel();
        channel.queueDeclare("q", true, false, false, null);
        for (int i = 0; i < 3; i++) {
            channel.basicPublish("", "q", null, new byte[1]);
        }
        connection.close();
        BrokerContext context = broker.context();
        WeakReference<?> state = broker.ask((engine, admin) -> new WeakReference<>(admin.webhooks()));

        broker.abort();
        broker = null;

        await().atMost(TestBroker.TIMEOUT).until(() -> {
            ManagementFactory.getMemoryMXBean().gc();
            return state.refersTo(null);
        });
        assertThat(context.isRunning()).isFalse();
    }
}
