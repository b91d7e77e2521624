package dev.waypost.engine.admin;

import static dev.waypost.engine.harness.Samples.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.engine.access.PasswordHash;
import dev.waypost.engine.access.Permission;
import dev.waypost.engine.access.User;
import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.harness.TestBroker;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.engine.pattern.NamePattern;
import dev.waypost.engine.policy.Policy;
import dev.waypost.engine.topology.HostProfile;
import dev.waypost.engine.view.QueueView;
import dev.waypost.engine.webhook.Webhook;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class OfficeTest {
    private final TestBroker broker = TestBroker.started();

    @Test
    void whatOperatorsSetUpOutlastsACrashAndACheckpoint() {
        Webhook webhook = new Webhook("shop", "hook", "q", "https://example.com", "secret", 2);
        broker.ask(office -> {
            office.hosts().create("shop");
            office.accounts().save(new User("ann", PasswordHash.NONE, List.of("monitoring")));
            office.accounts().grant(Permission.full("ann", "shop"));
            office.webhooks().save(webhook);
            return office.policies()
                    .save(new Policy("/", "short", NamePattern.EVERYTHING, "queues", -1, table("max-length", 1)));
        });
        broker.connect().declare("q");

        for (Runnable restart : List.<Runnable>of(broker::crash, broker::restart)) {
            restart.run();
            assertThat(broker.ask(office -> office.accounts().findUser("ann")).tags())
                    .containsExactly("monitoring");
            assertThat(broker.<Permission>ask(office -> office.accounts().findPermission("ann", "shop")))
                    .isNotNull();
            assertThat(broker.<List<Webhook>>ask(office -> office.webhooks().all()))
                    .containsExactly(webhook);
            assertThat(view("q").settings().maxLength()).isEqualTo(1);
        }
    }

    @Test
    void aDeletedHostTakesEverythingWithItEvenWhatIsDelayed() {
        TestClient client = broker.connect();
        client.declare("q");
        client.publish("q", "later", table("x-deliver-in", 1000));
        broker.ask(office -> {
            office.accounts().save(new User("ann", PasswordHash.NONE, List.of()));
            office.accounts().grant(Permission.full("ann", "/"));
            office.webhooks().save(new Webhook("/", "hook", "q", "https://example.com", "secret", 1));
            office.policies().save(new Policy("/", "p", NamePattern.EVERYTHING, "all", 0, table("max-length", 1)));
            return office.hosts().delete("/");
        });
        assertThat(client.take(Event.Refused.class))
                .singleElement()
                .matches(refused -> refused.refusal().getMessage().equals("vhost '/' is deleted"));

        broker.crash();
        TestClient heir = broker.connect();
        heir.declare("q");
        broker.advanceMillis(2000);

        assertThat(heir.drain("q")).isEmpty();
        assertThat(broker.<List<List<?>>>ask(office -> List.of(
                        office.accounts().permissions(),
                        office.webhooks().all(),
                        office.policies().all())))
                .allMatch(List::isEmpty);
    }

    @Test
    void aHostsDefaultTypeReachesDeclarationsThatNameNone() {
        broker.connect().declare("imported", table("x-queue-type", "quorum"));
        broker.ask(office -> {
            office.hosts().setProfile("/", new HostProfile("", List.of(), true));
            return true;
        });
        broker.restart();

        broker.connect().declare("imported");
        broker.connect().declare("new");

        assertThat(view("new").settings().retry().deliveryLimit()).isEqualTo(20);
    }

    @Test
    void theLastAdministratorStays() {
        broker.ask(office -> office.accounts().save(User.guest(new Random(1))));

        assertThatThrownBy(() -> broker.ask(office -> office.accounts().deleteUser("guest")))
                .hasMessageContaining("last administrator");
        assertThatThrownBy(() ->
                        broker.ask(office -> office.accounts().save(new User("guest", PasswordHash.NONE, List.of()))))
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
        client.settle(client.get("q").deliveryTag(), Request.Verdict.REQUEUE);
        client.get("q");
        assertThat(counts(view("q"))).containsExactly(1L, 1L, 1L, 2L, 1L);

        broker.restart();

        assertThat(counts(view("q"))).containsExactly(2L, 0L, 1L, 2L, 1L);
        assertThat(view("q").oldestEnteredAtMillis()).isEqualTo(TestBroker.START_MILLIS);
    }

    private QueueView view(String queue) {
        return broker.ask(office -> office.views().findQueue("/", queue));
    }

    private static List<Long> counts(QueueView queue) {
        return List.of(queue.ready(), queue.unacked(), queue.retrying(), queue.blocked(), queue.delayed());
    }
}
