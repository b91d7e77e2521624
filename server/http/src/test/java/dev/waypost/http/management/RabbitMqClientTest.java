package dev.waypost.http.management;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.http.client.Client;
import com.rabbitmq.http.client.ClientParameters;
import com.rabbitmq.http.client.GetAckMode;
import com.rabbitmq.http.client.GetEncoding;
import com.rabbitmq.http.client.HttpClientException;
import com.rabbitmq.http.client.domain.DeleteQueueParameters;
import com.rabbitmq.http.client.domain.DetailsParameters;
import com.rabbitmq.http.client.domain.ExchangeInfo;
import com.rabbitmq.http.client.domain.NodeInfo;
import com.rabbitmq.http.client.domain.OutboundMessage;
import com.rabbitmq.http.client.domain.OverviewResponse;
import com.rabbitmq.http.client.domain.PolicyInfo;
import com.rabbitmq.http.client.domain.QueryParameters;
import com.rabbitmq.http.client.domain.QueueInfo;
import com.rabbitmq.http.client.domain.UserPermissions;
import com.rabbitmq.http.client.domain.VhostInfo;
import dev.waypost.http.fixture.HttpTestBroker;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** RabbitMQ's own client for its management API, unchanged. */
class RabbitMqClientTest {
    @RegisterExtension
    final HttpTestBroker broker = new HttpTestBroker();

    private Client client;

    @BeforeEach
    void connect() throws Exception {
        client = clientOf("guest", "guest");
    }

    @Test
    void describesTheBrokerAndItsHealth() {
        client.declareQueue("/", "orders", new QueueInfo(true, false, false));
        client.publish("/", "amq.default", "orders", new OutboundMessage().payload("x"));

        OverviewResponse overview = client.getOverview();
        assertThat(overview.getServerVersion()).isEqualTo("4.2.0");
        assertThat(overview.getObjectTotals().getQueues()).isEqualTo(1);
        assertThat(overview.getQueueTotals().getMessagesReady()).isEqualTo(1);
        assertThat(overview.getMessageStats().getBasicPublish()).isEqualTo(1);
        assertThat(client.whoAmI().getTags()).containsExactly("administrator");
        assertThat(client.getNodes()).singleElement().matches(NodeInfo::isRunning);
        assertThat(client.getNode(overview.getNode()).getDiskFree()).isPositive();
        assertThat(client.getClusterName().getName()).isEqualTo(overview.getClusterName());
        client.healthCheckClusterAlarms();
        client.healthCheckLocalAlarms();
        client.healthCheckVirtualHosts();
        client.healthCheckNodeIsQuorumCritical();
        client.healthCheckProtocolListener("amqp");
        client.healthCheckPortListener(broker.running().amqpAddress().getPort());
        assertThatThrownBy(() -> client.healthCheckPortListener(1)).hasMessageContaining("503");
        assertThatThrownBy(() -> client.healthCheckProtocolListener("mqtt")).hasMessageContaining("503");
    }

    @Test
    void managesHostsUsersAndPermissions() throws Exception {
        client.createVhost("a shop/1", false, "described");
        client.createUser("ann", "sécret".toCharArray(), List.of("management", "policymaker"));
        client.createUserWithPasswordHash("bob", HttpTestBroker.passwordHash().toCharArray(), List.of("monitoring"));
        client.updatePermissions("a shop/1", "ann", new UserPermissions("^r", "^w", "^c"));

        assertThat(client.getVhosts()).extracting(VhostInfo::getName).containsExactly("/", "a shop/1");
        assertThat(client.getVhost("a shop/1").getDescription()).isEqualTo("described");
        assertThat(client.getUser("ann").getTags()).containsExactly("management", "policymaker");
        assertThat(client.getPermissions("a shop/1", "ann"))
                .extracting("read", "write", "configure")
                .containsExactly("^r", "^w", "^c");
        assertThat(client.getPermissionsIn("a shop/1")).extracting("user").containsExactly("ann", "guest");
        assertThat(client.getPermissionsOf("ann")).hasSize(1);
        assertThat(client.getPermissions()).hasSize(3);
        assertThat(client.getUsersWithoutPermissions()).extracting("name").containsExactly("bob");
        assertThat(clientOf("bob", HttpTestBroker.PASSWORD).whoAmI().getName()).isEqualTo("bob");

        client.updateUser("ann", null, List.of("management"));
        assertThat(clientOf("ann", "sécret").getVhosts()).extracting("name").containsExactly("a shop/1");

        client.clearPermissions("a shop/1", "ann");
        client.deleteVhost("a shop/1");
        client.deleteUser("ann");
        client.deleteUsers(List.of("bob", "nobody"));
        assertThat(client.getUsers()).extracting("name").containsExactly("guest");
        assertThat(client.getVhost("a shop/1")).isNull();
    }

    @Test
    void managesQueuesExchangesBindingsAndPolicies() {
        client.declareExchange("/", "events", new ExchangeInfo("topic", true, false));
        client.declareQueue("/", "orders", new QueueInfo(true, false, false, Map.of("x-max-length", 5)));
        client.declareQueue("/", "other", new QueueInfo(false, false, false));
        client.declarePolicy("/", "ttl", new PolicyInfo("^ord", 1, "queues", Map.of("message-ttl", 60_000)));
        client.bindQueue("/", "orders", "events", "order.#");
        client.bindQueue("/", "orders", "events", "tagged", Map.of("x-tags", "eu"));
        client.bindExchange("/", "events", "amq.topic", "#");

        assertThat(client.getExchange("/", "events").getType()).isEqualTo("topic");
        assertThat(client.getExchanges("/")).extracting("name").contains("", "amq.topic", "events");
        assertThat(client.getQueue("/", "orders"))
                .extracting("policy", "durable", "arguments")
                .containsExactly("ttl", true, Map.of("x-max-length", 5));
        assertThat(client.getQueues("/", new DetailsParameters().messageRates(60, 5)))
                .hasSize(2);
        assertThat(client.getQueues(new QueryParameters()
                                .name("^ot", true)
                                .pagination()
                                .pageSize(1)
                                .query())
                        .getItemsAsList())
                .extracting("name")
                .containsExactly("other");
        assertThat(client.getPolicies("/"))
                .extracting("name", "applyTo", "priority")
                .containsExactly(tuple("ttl", "queues", 1));
        assertThat(client.getQueueBindings("/", "orders"))
                .extracting("routingKey")
                .containsExactly("orders", "order.#", "tagged");
        assertThat(client.getBindingsBySource("/", "events")).hasSize(2);
        assertThat(client.getExchangeBindingsByDestination("/", "events"))
                .extracting("source")
                .containsExactly("amq.topic");
        assertThat(client.getBindings()).hasSize(5);
        assertThatThrownBy(() -> client.declareQueue("/", "orders", new QueueInfo(false, false, false)))
                .isInstanceOf(HttpClientException.class)
                .hasMessageContaining("400");

        client.unbindQueue("/", "orders", "events", "order.#");
        client.unbindExchange("/", "events", "amq.topic", "#");
        assertThat(client.getQueueBindingsBetween("/", "events", "orders"))
                .extracting("routingKey")
                .containsExactly("tagged");
        assertThat(client.getExchangeBindingsBetween("/", "amq.topic", "events"))
                .isEmpty();

        client.deletePolicy("/", "ttl");
        client.deleteExchange("/", "events");
        client.deleteQueue("/", "other", new DeleteQueueParameters(true, true));
        assertThat(client.getQueues()).extracting("name", "policy").containsExactly(tuple("orders", null));
        assertThat(client.getExchange("/", "events")).isNull();
    }

    @Test
    void publishesGetsAndPurges() {
        client.declareQueue("/", "orders", new QueueInfo(true, false, false));
        OutboundMessage message = new OutboundMessage().payload("héllo").properties(Map.of("message_id", "m1"));

        assertThat(client.publish("/", "amq.default", "orders", message)).isTrue();
        assertThat(client.publish("/", "amq.default", "nowhere", message)).isFalse();
        assertThat(client.get("/", "orders", 5, GetAckMode.NACK_REQUEUE_TRUE, GetEncoding.AUTO))
                .extracting("payload", "properties")
                .containsExactly(tuple("héllo", Map.of("message_id", "m1")));
        assertThat(client.getQueue("/", "orders").getMessagesReady()).isEqualTo(1);

        client.purgeQueue("/", "orders");
        assertThat(client.getQueue("/", "orders").getTotalMessages()).isZero();
    }

    @Test
    void listsAndClosesConnections() throws Exception {
        Connection connection =
                broker.connect(factory -> factory.getClientProperties().put("connection_name", "billing"));
        Channel channel = connection.createChannel();
        channel.queueDeclare("orders", true, false, false, null);
        channel.basicQos(7);
        channel.basicConsume("orders", false, "worker", (tag, delivery) -> {}, tag -> {});

        String name = client.getConnections().get(0).getName();
        assertThat(client.getConnection(name).getClientProperties().getConnectionName())
                .isEqualTo("billing");
        assertThat(client.getConnectionsOfUser("guest")).hasSize(1);
        assertThat(client.getChannels(name)).extracting("name").containsExactly(name + " (1)");
        assertThat(client.getChannel(name + " (1)").getPrefetchCount()).isEqualTo(7);
        assertThat(client.getConsumers("/"))
                .extracting("consumerTag", "queueDetails.name")
                .containsExactly(tuple("worker", "orders"));
        assertThat(client.getQueue("/", "orders").getConsumerDetails())
                .extracting("channelDetails.connectionName")
                .containsExactly(name);

        client.closeConnection(name, "maintenance");
        await().until(() -> !connection.isOpen());
        assertThat(connection.getCloseReason()).hasMessageContaining("CONNECTION_FORCED - maintenance");
        assertThat(client.getChannels()).isEmpty();
    }

    private Client clientOf(String user, String password) throws Exception {
        return new Client(new ClientParameters()
                .url(broker.running().httpUri() + "/api/")
                .username(user)
                .password(password));
    }
}
