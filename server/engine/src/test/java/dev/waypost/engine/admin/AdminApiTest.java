package dev.waypost.engine.admin;

import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.engine.api.access.NamePattern;
import dev.waypost.engine.api.access.PasswordHash;
import dev.waypost.engine.api.access.Permission;
import dev.waypost.engine.api.access.User;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.HostMetadata;
import dev.waypost.engine.api.definition.Policy;
import dev.waypost.engine.api.definition.Webhook;
import dev.waypost.engine.api.view.QueueView;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class AdminApiTest {
    private final SimulatedEngine broker = SimulatedEngine.started();

    @Test
    void whatOperatorsSetUpOutlastsACrashAndACheckpoint() {
        Webhook webhook = new Webhook("shop", "hook", "q", "https://example.com", "secret", 2);
        broker.ask(admin -> {
            admin.hosts().create("shop");
            admin.accounts().save(new User("ann", PasswordHash.NONE, List.of("monitoring")));
            admin.accounts().grant(Permission.full("ann", "shop"));
            admin.webhooks().save(webhook);
            return admin.policies()
                    .save(new Policy("/", "short", NamePattern.EVERYTHING, "queues", -1, table("max-length", 1)));
        });
        broker.connect().declare("q");

        for (Runnable restart : List.<Runnable>of(broker::crash, broker::restart)) {
            restart.run();
            assertThat(broker.ask(admin -> admin.accounts().findUser("ann")).tags())
                    .containsExactly("monitoring");
            assertThat(broker.<Permission>ask(admin -> admin.accounts().findPermission("ann", "shop")))
                    .isNotNull();
            assertThat(broker.<List<Webhook>>ask(admin -> admin.webhooks().all()))
                    .containsExactly(webhook);
            assertThat(view("q").settings().maxLength()).isEqualTo(1);
        }
    }

    @Test
    void aDeletedHostTakesEverythingWithItEvenWhatIsDelayed() {
        TestClient client = broker.connect();
        client.declare("q");
        client.publish("q", "later", table("x-deliver-in", 1000));
        broker.ask(admin -> {
            admin.accounts().save(new User("ann", PasswordHash.NONE, List.of()));
            admin.accounts().grant(Permission.full("ann", "/"));
            admin.webhooks().save(new Webhook("/", "hook", "q", "https://example.com", "secret", 1));
            admin.policies().save(new Policy("/", "p", NamePattern.EVERYTHING, "all", 0, table("max-length", 1)));
            return admin.hosts().delete("/");
        });
        assertThat(client.take(Event.Refused.class))
                .singleElement()
                .matches(refused -> refused.refusal().getMessage().equals("vhost '/' is deleted"));

        broker.crash();
        TestClient inNewHost = broker.connect();
        inNewHost.declare("q");
        broker.advanceMillis(2000);

        assertThat(inNewHost.drain("q")).isEmpty();
        assertThat(broker.<List<List<?>>>ask(admin -> List.of(
                        admin.accounts().permissions(),
                        admin.webhooks().all(),
                        admin.policies().all())))
                .allMatch(List::isEmpty);
    }

    @Test
    void aHostsDefaultTypeReachesDeclarationsThatNameNone() {
        broker.connect().declare("imported", table("x-queue-type", "quorum"));
        broker.ask(admin -> {
            admin.hosts().setMetadata("/", new HostMetadata("", List.of(), true));
            return true;
        });
        broker.restart();

        broker.connect().declare("imported");
        broker.connect().declare("new");

        assertThat(view("new").settings().retry().deliveryLimit()).isEqualTo(20);
    }

    @Test
    void theLastAdministratorStays() {
        broker.ask(admin -> admin.accounts().save(User.guest(new Random(1))));

        assertThatThrownBy(() -> broker.ask(admin -> admin.accounts().deleteUser("guest")))
                .hasMessageContaining("last administrator");
        assertThatThrownBy(() ->
                        broker.ask(admin -> admin.accounts().save(new User("guest", PasswordHash.NONE, List.of()))))
                .hasMessageContaining("last administrator");
    }

    @Test
    void aQueuesCountsAndOldestAgeCoverWhatIsParkedAndOutlastARestart() {
        TestClient client = broker.connect();
        client.declare("q", table("x-delayed-retry-min", 3_600_000));
        for (String key : List.of("a", "a", "a", "b", "c")) {
            client.publish("q", key, table("x-order-key", key));
            broker.advanceMillis(5000);
        }
        client.publish("q", "later", table("x-deliver-in", 3_600_000));
        client.settle(client.get("q").deliveryTag(), Request.AckType.NACK_REQUEUE);
        client.get("q");
        assertThat(counts(view("q"))).containsExactly(1L, 1L, 1L, 2L, 1L);

        broker.restart();

        assertThat(counts(view("q"))).containsExactly(2L, 0L, 1L, 2L, 1L);
        assertThat(view("q").oldestEnteredAtMillis()).isEqualTo(SimulatedEngine.START_MILLIS);
    }

    private QueueView view(String queue) {
        return broker.ask(admin -> admin.views().findQueue("/", queue));
    }

    private static List<Long> counts(QueueView queue) {
        return List.of(queue.ready(), queue.unacked(), queue.retrying(), queue.blocked(), queue.delayed());
    }
}
