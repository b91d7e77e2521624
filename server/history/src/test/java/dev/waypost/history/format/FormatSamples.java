package dev.waypost.history.format;

import static dev.waypost.engine.harness.TestMessages.messageWithId;
import static dev.waypost.engine.harness.TestMessages.table;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.access.LoginVerifier;
import dev.waypost.engine.api.access.PasswordHash;
import dev.waypost.engine.api.access.Permission;
import dev.waypost.engine.api.access.User;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.Request.AckType;
import dev.waypost.engine.api.definition.ExchangeType;
import dev.waypost.engine.api.definition.HostMetadata;
import dev.waypost.engine.api.definition.Policy;
import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.definition.Webhook;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperties;
import dev.waypost.engine.api.message.MessageProperty;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.engine.harness.TestMessages;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A sample of every kind of stored state, in one virtual host: how each is created, and how it is checked. */
final class FormatSamples {
    private static final long HOUR_MILLIS = 3_600_000;
    private static final FieldTable NONE = FieldTable.EMPTY;
    private static final FieldTable KEY = table("x-order-key", "k");

    /** Enough for an index page. */
    private static final List<String> MANY = numbered(50);

    /** More than a queue makes ready at once. */
    private static final List<String> RETRIED = numbered(260);

    private final SimulatedEngine broker;
    private final String host;
    private final TestClient client;

    FormatSamples(SimulatedEngine broker, String host) {
        this.broker = broker;
        this.host = host;
        this.client = connect();
    }

    /** Takes less than a second of the broker's time. */
    void make() {
        makeAccess();
        makeTopology();
        makeBacklog();
        makeRetries();
        makeDelays();
        makeTwoPhase();
        client.call(new Request.BodyPart(ByteBuffer.wrap("an upload that never ends".getBytes(UTF_8))));
    }

    void checkAtOnce() {
        checkAccess();
        checkTopology();
        checkBacklog();
        checkRetries();
        checkTwoPhase();
        assertThat(client.queuedCount("delayed")).isZero();
        client.control("cancel", table("x-message-id", "0"));
    }

    void checkADayLater() {
        assertThat(client.drain("delayed")).isEqualTo(MANY.subList(1, MANY.size()));
        assertThat(client.drain("expiring")).containsExactly("stays");
        Event.Got retried = client.get("keyed");
        assertThat(client.textOf(retried)).isEqualTo("retries");
        assertThat(retried.message().headers().get("x-delivery-count")).isEqualTo(FieldValue.of(1));
        client.settle(retried.deliveryTag(), AckType.ACK);
        assertThat(client.drain("keyed")).isEqualTo(MANY);
    }

    private void makeAccess() {
        PasswordHash password = User.guest(new SplittableRandom(1)).password();
        broker.ask(admin -> {
            for (String name : List.of(user(), "deleted")) {
                admin.accounts().save(new User(name, password, List.of("monitoring")));
                admin.accounts().grant(Permission.full(name, host));
                admin.policies()
                        .save(new Policy(
                                host,
                                name,
                                Permission.full(name, host).read(),
                                "queues",
                                3,
                                table("consumer-timeout", 100 * HOUR_MILLIS)));
                admin.webhooks().save(webhook(name));
            }
            admin.accounts().deleteUser("deleted");
            admin.policies().delete(host, "deleted");
            admin.webhooks().delete(host, "deleted");
            admin.hosts().setMetadata(host, new HostMetadata("described", List.of("tag"), false));
            admin.hosts().create("deleted");
            return admin.hosts().delete("deleted");
        });
    }

    private void checkAccess() {
        User user = broker.ask(admin -> admin.accounts().findUser(user()));
        assertThat(user.tags()).containsExactly("monitoring");
        assertThat(new LoginVerifier(Runnable::run, () -> 0).check(user(), user, "guest", "", true))
                .isCompletedWithValue(LoginVerifier.Result.ACCEPTED);
        boolean unused = broker.ask(admin -> {
            assertThat(admin.accounts().findPermission(user(), host)).isNotNull();
            assertThat(admin.accounts().permissions()).map(Permission::user).doesNotContain("deleted");
            assertThat(admin.accounts().findUser("deleted")).isNull();
            assertThat(admin.policies().all())
                    .filteredOn(policy -> policy.host().equals(host))
                    .map(Policy::name)
                    .containsExactly(user());
            assertThat(admin.messages()
                            .queues()
                            .require(host, "backlog")
                            .settings()
                            .consumerTimeout()
                            .millis())
                    .isEqualTo(100 * HOUR_MILLIS);
            assertThat(admin.webhooks().all())
                    .filteredOn(webhook -> webhook.host().equals(host))
                    .containsExactly(webhook(user()));
            assertThat(admin.hosts().names()).doesNotContain("deleted");
            return true;
        });
    }

    private void makeTopology() {
        Stream.of("bound", "deleted", "purged").forEach(client::declare);
        client.call(new Request.DeclareQueue(new QueueDeclaration("transient", false, false, false, NONE)));
        client.declareExchange("topic", ExchangeType.TOPIC, NONE);
        client.declareExchange("deleted", ExchangeType.DIRECT, NONE);
        client.bind("topic", "bound", "order.*", table("x-tags", "eu"));
        client.bind("topic", "deleted", "#", NONE);
        client.publish("purged", "gone");
        client.call(new Request.PurgeQueue("purged"));
        client.call(new Request.DeleteQueue("deleted", false, false));
        client.call(new Request.DeleteExchange("deleted", false));
        client.publish("nowhere", "unrouted");
    }

    private void checkTopology() {
        Stream.of("eu", "us")
                .forEach(tag -> client.publish(TestMessages.message("topic", "order.paid", tag, table("x-tags", tag))));
        assertThat(client.drain("bound")).containsExactly("eu");
        assertThat(client.queuedCount("purged")).isZero();
        Stream.of(
                        new Request.InspectQueue("deleted"),
                        new Request.InspectQueue("transient"),
                        new Request.InspectExchange("deleted"))
                .forEach(request -> assertThat(connect().refusalOf(request)).startsWith("404"));
    }

    private void makeBacklog() {
        client.declare("backlog", table("x-max-priority", 5, "x-dedup-window", HOUR_MILLIS));
        Stream.of("acked", "out", "out").forEach(id -> send("backlog", id, NONE));
        client.settle(client.get("backlog").deliveryTag(), AckType.ACK);
        client.get("backlog");
        MANY.forEach(id -> send("backlog", id, NONE));
        client.publish(Message.of("", "backlog", MessageProperties.NONE.withPriority(3), "urgent".getBytes(UTF_8)));
        Stream.of("in ", "parts")
                .forEach(part -> client.call(new Request.BodyPart(ByteBuffer.wrap(part.getBytes(UTF_8)))));
        client.publish("backlog", "");
        client.declare("expiring");
        client.publish("expiring", "stays");
        Stream.of(1L, HOUR_MILLIS)
                .forEach(millis -> client.publish(Message.of(
                        "",
                        "expiring",
                        MessageProperties.NONE.with(MessageProperty.EXPIRATION, millis.toString()),
                        new byte[1])));
    }

    private void checkBacklog() {
        send("backlog", "acked", NONE);
        assertThat(client.drain("backlog"))
                .isEqualTo(Stream.of(List.of("urgent", "out"), MANY, List.of("in parts"))
                        .flatMap(List::stream)
                        .toList());
        assertThat(client.queuedCount("expiring")).isEqualTo(2);
    }

    private void makeRetries() {
        client.declare("keyed", table("x-delayed-retry-min", HOUR_MILLIS));
        send("keyed", "retries", KEY);
        MANY.forEach(id -> send("keyed", id, KEY));
        client.settle(client.get("keyed").deliveryTag(), AckType.NACK_REQUEUE);
        client.call(new Request.Get("keyed", false), Event.NothingToGet.class);

        client.declare("blocking", table("x-delivery-limit", 0, "x-order-on-dead", "block"));
        Stream.of("dies", "waits").forEach(id -> send("blocking", id, KEY));
        client.settle(client.get("blocking").deliveryTag(), AckType.NACK_REQUEUE);

        client.declare("due", table("x-delayed-retry-min", 5));
        RETRIED.forEach(body -> client.publish("due", body));
        RETRIED.forEach(body -> client.settle(client.get("due").deliveryTag(), AckType.NACK_REQUEUE));
        broker.advanceMillis(10);
    }

    private void checkRetries() {
        Stream.of("keyed", "blocking")
                .forEach(queue -> client.call(new Request.Get(queue, false), Event.NothingToGet.class));
        Event.Got dead = client.get("blocking.dead");
        assertThat(dead.message().headers().text("x-first-death-reason")).isEqualTo("delivery_limit");
        client.settle(dead.deliveryTag(), AckType.ACK);
        assertThat(client.drain("blocking")).containsExactly("waits");
        assertThat(client.drain("due")).isEqualTo(RETRIED);
    }

    private void makeDelays() {
        client.declare("delayed");
        send("nowhere", "soon", table("x-deliver-in", 1));
        send("delayed", "cancelled", table("x-deliver-in", HOUR_MILLIS));
        client.control("cancel", table("x-message-id", "cancelled"));
        MANY.forEach(id -> send("delayed", id, table("x-deliver-in", HOUR_MILLIS)));
    }

    private void makeTwoPhase() {
        Stream.of("committed", "checks").forEach(client::declare);
        prepare("set aside", 1);
        IntStream.range(0, 16).forEach(check -> broker.advanceMillis(2));
        Stream.of("open", "early", "rolled back").forEach(id -> prepare(id, HOUR_MILLIS));
        client.control("commit", table("x-prepare", "early"));
        client.control("rollback", table("x-prepare", "rolled back"));
    }

    private void checkTwoPhase() {
        assertThat(client.queuedCount("checks")).isEqualTo(15);
        assertThat(client.queuedCount("waypost.undecided")).isOne();
        prepare("rolled back", HOUR_MILLIS);
        Stream.of("open", "set aside").forEach(id -> client.control("commit", table("x-prepare", id)));
        assertThat(client.drain("committed")).containsExactly("early", "open", "set aside");
        assertThat(client.drain("waypost.unroutable")).containsExactly("soon");
    }

    private void prepare(String id, long timeoutMillis) {
        send("committed", id, table("x-prepare", id, "x-prepare-check", "checks", "x-prepare-timeout", timeoutMillis));
    }

    private void send(String queue, String id, FieldTable headers) {
        client.publish(messageWithId(id, queue, id, headers));
    }

    private TestClient connect() {
        return broker.connect(new Request.Connect("guest", host, true, SimulatedEngine.LOGIN.origin(), true));
    }

    private String user() {
        return "user of " + host;
    }

    private Webhook webhook(String name) {
        return new Webhook(host, name, "bound", "https://hooks.example/in", "a secret", 2);
    }

    private static List<String> numbered(int count) {
        return IntStream.range(0, count).mapToObj(Integer::toString).toList();
    }
}
