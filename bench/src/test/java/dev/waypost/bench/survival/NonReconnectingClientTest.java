package dev.waypost.bench.survival;

import static dev.waypost.bench.cluster.Guarantee.ARRIVES_ONCE_IN_ORDER;
import static dev.waypost.bench.cluster.Guarantee.AUTO_DELETE_QUEUE_KEPT;
import static dev.waypost.bench.cluster.Guarantee.CHANNELS_KEPT;
import static dev.waypost.bench.cluster.Guarantee.CONFIRMED_ONCE_IN_ORDER;
import static dev.waypost.bench.cluster.Guarantee.CONNECTION_KEPT;
import static dev.waypost.bench.cluster.Guarantee.CONSUMERS_KEPT;
import static dev.waypost.bench.cluster.Guarantee.DIRECT_REPLIES_KEPT;
import static dev.waypost.bench.cluster.Guarantee.DURABLE_QUEUE_FLOWS;
import static dev.waypost.bench.cluster.Guarantee.EXCLUSIVE_QUEUE_KEPT;
import static dev.waypost.bench.cluster.Guarantee.LARGE_BODY_KEPT;
import static dev.waypost.bench.cluster.Guarantee.LOST_CLIENT_CLOSED;
import static dev.waypost.bench.cluster.Guarantee.LOST_DELIVERIES_RETURN;
import static dev.waypost.bench.cluster.Guarantee.LOST_QUEUES_DELETED;
import static dev.waypost.bench.cluster.Guarantee.NOT_DELIVERED_TWICE;
import static dev.waypost.bench.cluster.Guarantee.RETURN_IS_NO_FAILURE;
import static dev.waypost.bench.cluster.Guarantee.TRANSACTION_KEPT;
import static dev.waypost.bench.cluster.Guarantee.UNACKED_KEPT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import dev.waypost.Waypost;
import dev.waypost.bench.Stopwatch;
import dev.waypost.bench.cluster.Guarantee;
import dev.waypost.bench.cluster.ProxyLink;
import dev.waypost.bench.cluster.Violations;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each check stays silent beside a healthy broker, and fails when the test does what a faulty cluster might. */
class NonReconnectingClientTest {
    @AutoClose
    private static Waypost broker;

    private final Set<Guarantee> broken = ConcurrentHashMap.newKeySet();
    private final Violations violations = (guarantee, evidence) -> broken.add(guarantee);

    @AutoClose
    private ProxyLink link;

    @AutoClose
    private Connection connection;

    private NonReconnectingClient client;

    @BeforeAll
    static void start(@TempDir Path folder) {
        broker = Waypost.builder()
                .dataDirectory(folder)
                .amqpPort(0)
                .minFreeDisk(0)
                .start();
    }

    @BeforeEach
    void connect() throws Exception {
        link = new ProxyLink(0, broker.amqpUri().getPort());
        connection = factory(broker.amqpUri().getPort()).newConnection();
    }

    @AfterEach
    void closeClient() {
        if (client != null) {
            client.close();
        }
    }

    @Test
    void aClientThatNothingDisturbsKeepsEverything() throws Exception {
        startClient();
        client.expectEverythingKept();
        client.beforeFault();
        client.expectEverythingKept();

        assertThat(broken).isEmpty();
    }

    @Test
    void aClosedConnectionLosesEverything() throws Exception {
        startClient();
        link.close();
        assertThat(client.hasSurvived()).isFalse();
        client.expectEverythingKept();

        assertThat(broken)
                .containsExactlyInAnyOrder(
                        CONNECTION_KEPT,
                        UNACKED_KEPT,
                        TRANSACTION_KEPT,
                        DURABLE_QUEUE_FLOWS,
                        EXCLUSIVE_QUEUE_KEPT,
                        AUTO_DELETE_QUEUE_KEPT,
                        DIRECT_REPLIES_KEPT,
                        LARGE_BODY_KEPT);
    }

    @Test
    void aDroppedSocketReturnsDeliveriesButAsFailures() throws Exception {
        startClient();
        link.close();
        client.expectCleanUp(observer(60));

        assertThat(broken).containsExactly(RETURN_IS_NO_FAILURE);
    }

    @Test
    void aClientThatLivesOnIsNotCleanedUp() throws Exception {
        startClient();
        client.expectClosed();
        client.expectCleanUp(observer(0));

        assertThat(broken).contains(LOST_CLIENT_CLOSED, LOST_DELIVERIES_RETURN, LOST_QUEUES_DELETED);
    }

    @Test
    void deliveriesThatAreReturnedComeTwice() throws Exception {
        var held = new HeldDeliveries(connection, violations);
        held.beforeFault();
        held.channel.basicRecover();
        held.await("a violation", () -> !broken.isEmpty());

        assertThat(broken).containsExactly(NOT_DELIVERED_TWICE);
    }

    @Test
    void aTransactionThatTakesEffectEarlyIsNotKept() throws Exception {
        var transaction = new OpenTransaction(connection, violations);
        transaction.beforeFault();
        transaction.channel.txCommit();
        transaction.awaitArrivals(5);
        transaction.afterFault();

        assertThat(broken).containsExactly(TRANSACTION_KEPT);
    }

    @Test
    void aCancelledConsumerAndAClosedChannelAreNoticed() throws Exception {
        var probe = new HeldDeliveries(connection, violations);
        String queue = probe.declareDurableQueue();
        probe.consume(queue, true, probe.arrivals);
        probe.channel.queueDelete(queue);
        probe.await("a violation", () -> !broken.isEmpty());
        assertThatThrownBy(() -> probe.channel.queueDeclarePassive(queue)).isInstanceOf(IOException.class);
        await().until(() -> broken.contains(CHANNELS_KEPT));

        assertThat(broken).containsExactlyInAnyOrder(CONSUMERS_KEPT, CHANNELS_KEPT);
    }

    @ParameterizedTest
    @CsvSource({"0, true", "1, false", "2, true"})
    void afterTheFirstMessageOnlyTheSecondMayCome(long number, boolean isViolation) throws Exception {
        var probe = new HeldDeliveries(connection, violations);
        String queue = probe.declareDurableQueue();
        probe.consume(queue, true, probe.arrivals);
        new NumberedMessage(0, 8).publish(probe.channel, queue);
        new NumberedMessage(number, 8).publish(probe.channel, queue);
        probe.await("both have come", () -> probe.arrivals.lastTag() == 2);

        assertThat(broken).isEqualTo(isViolation ? Set.of(ARRIVES_ONCE_IN_ORDER) : Set.of());
    }

    @ParameterizedTest
    @CsvSource({"3, false, false", "9, true, false", "2, false, true", "2, true, true", "4, false, true"})
    void aConfirmMayNeitherRepeatNorSkip(long tag, boolean multiple, boolean isViolation) {
        var confirms = new ConfirmChecker(violations);
        confirms.handleAck(2, true);
        confirms.handleAck(tag, multiple);

        assertThat(broken).isEqualTo(isViolation ? Set.of(CONFIRMED_ONCE_IN_ORDER) : Set.of());
    }

    private void startClient() throws Exception {
        String downloads = UUID.randomUUID().toString();
        PartialBodies.prepareDownload(connection.createChannel(), downloads);
        client = new NonReconnectingClient(factory(link.port()), downloads, 100, violations);
        client.beforeFault();
    }

    private LossObserver observer(int limitSeconds) {
        return new LossObserver(connection, new Stopwatch(), limitSeconds, violations);
    }

    private static ConnectionFactory factory(int port) {
        var factory = new ConnectionFactory();
        factory.setHost("127.0.0.1");
        factory.setPort(port);
        factory.setAutomaticRecoveryEnabled(false);
        return factory;
    }
}
