package dev.waypost.http.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.GetResponse;
import dev.waypost.http.fixture.HttpTestBroker;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A broker, and the steps that the tests of history share. */
abstract class HistoryRoutesFixture {
    @RegisterExtension
    final HttpTestBroker broker = new HttpTestBroker();

    private Channel channel;

    Channel channel() throws Exception {
        if (channel == null || !channel.isOpen()) {
            channel = broker.channel();
            channel.confirmSelect();
        }
        return channel;
    }

    void declare(String queue, Map<String, Object> arguments) throws Exception {
        channel().queueDeclare(queue, true, false, false, arguments);
    }

    /** The body is "body of " and the id. */
    void publish(String queue, String id, Map<String, Object> headers) throws Exception {
        publish(
                "",
                queue,
                new BasicProperties.Builder().messageId(id).headers(headers),
                ("body of " + id).getBytes(UTF_8));
    }

    void publish(String exchange, String key, BasicProperties.Builder properties, byte[] body) throws Exception {
        channel().basicPublish(exchange, key, properties.build(), body);
        channel().waitForConfirms(30_000);
    }

    /** Takes the next message, which must have this id, and returns its tag. */
    long take(String queue, String id) throws Exception {
        GetResponse got = channel().basicGet(queue, false);
        assertThat(got).as("a message in %s", queue).isNotNull();
        assertThat(got.getProps().getMessageId()).isEqualTo(id);
        return got.getEnvelope().getDeliveryTag();
    }

    void ack(String queue, String id) throws Exception {
        channel().basicAck(take(queue, id), false);
        channel().queueDeclarePassive(queue);
    }

    void nack(String queue, String id, boolean requeue) throws Exception {
        channel().basicNack(take(queue, id), false, requeue);
        channel().queueDeclarePassive(queue);
    }

    /** Consumes one message under a tag, and settles it through the control exchange with an error. */
    void failWith(String queue, String controlKey, String error) throws Exception {
        BlockingQueue<Delivery> deliveries = new LinkedBlockingQueue<>();
        channel().basicQos(1);
        channel()
                .basicConsume(
                        queue,
                        false,
                        "worker",
                        false,
                        false,
                        Map.of("x-receipts", true),
                        (tag, delivery) -> deliveries.add(delivery),
                        tag -> {});
        Object receipt = deliveries.take().getProperties().getHeaders().get("x-receipt");
        channel().basicCancel("worker");
        publish(
                "waypost.control",
                controlKey,
                new BasicProperties.Builder().headers(Map.of("x-receipt", receipt, "x-error", error)),
                new byte[0]);
    }

    List<String> drain(String queue) throws Exception {
        List<String> ids = new ArrayList<>();
        for (GetResponse got = channel().basicGet(queue, true);
                got != null;
                got = channel().basicGet(queue, true)) {
            ids.add(got.getProps().getMessageId());
        }
        return ids;
    }

    JsonNode search(String query) {
        return broker.api().get("/api/messages/%2F?" + query).json();
    }

    List<String> ids(String query) {
        return texts(search(query).get("items"), "message_id");
    }

    JsonNode details(String id) {
        JsonNode items = search("id=" + id).get("items");
        assertThat(items).hasSize(1);
        return broker.api()
                .get("/api/messages/%2F/" + items.get(0).get("ref").asText())
                .json();
    }

    String stateOf(String id) {
        return details(id).get("state").asText();
    }

    List<String> timeline(String id) {
        return texts(details(id).get("events"), "type");
    }

    JsonNode queue(String name) {
        return broker.api().get("/api/queues/%2F/" + name).json();
    }

    /** Starts a bulk action, and returns its job once that has ended. */
    JsonNode runJob(String path, Object body) {
        String job =
                "/api/jobs/" + broker.api().post(path, body).json().get("id").asText();
        return Awaitility.await()
                .until(
                        () -> broker.api().get(job).json(),
                        json -> !json.get("state").asText().equals("running"));
    }

    static List<String> texts(JsonNode items, String field) {
        return items.valueStream().map(item -> item.get(field).asText()).toList();
    }
}
