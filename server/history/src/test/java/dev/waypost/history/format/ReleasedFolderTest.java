package dev.waypost.history.format;

import static dev.waypost.engine.harness.TestMessages.messageWithId;
import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.access.LoginVerifier;
import dev.waypost.engine.api.access.Permission;
import dev.waypost.engine.api.access.User;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.Policy;
import dev.waypost.engine.api.definition.Webhook;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.api.view.Alarm;
import dev.waypost.engine.api.view.AlarmKind;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.engine.harness.TestMessages;
import dev.waypost.history.TestHistory;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.checkpoint.Retention;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Upgrades the folders that the jar of release 0.1 left after a clean stop and after {@code kill -9}. The second has
 * one virtual host in its checkpoint and one in the journal beyond. The resource {@code release-0.1.py} filled them.
 */
@ParameterizedClass(name = "folder {0}, virtual host {1}, restarted again: {2}")
@CsvSource({"stopped, stopped, false", "killed, stopped, true", "killed, killed, false", "killed, killed, true"})
class ReleasedFolderTest {
    private static final long WRITTEN_AT_MILLIS = 1_798_607_849_304L;

    private final String host;
    private final SimulatedEngine broker;
    private TestClient client;

    ReleasedFolderTest(String folder, String host, boolean restartsAgain) throws IOException {
        this.host = host;
        broker = new SimulatedEngine(
                ZippedFolders.unpack("release-0.1.zip", folder + "/"),
                StoreSettings.withRetention(
                        new Retention(Long.MAX_VALUE, Duration.ofDays(3).toMillis())),
                1,
                WRITTEN_AT_MILLIS + 60_000);
        broker.start();
        if (restartsAgain) {
            broker.restart();
        }
    }

    @BeforeEach
    void connect() {
        client = broker.connect(new Request.Connect("guest", host, true, SimulatedEngine.LOGIN.origin(), true));
    }

    @Test
    void aUserLogsInAndTheirPatternsMeanWhatTheyMeant() {
        User user = broker.ask(admin -> admin.accounts().findUser(host));
        Permission permission = broker.ask(admin -> admin.accounts().findPermission(host, host));

        assertThat(new LoginVerifier(Runnable::run, () -> 0).check(host, user, "secret", "", true))
                .isCompletedWithValue(LoginVerifier.Result.ACCEPTED);
        List<String> names = List.of("orders", "Orders", "amq.direct");
        assertThat(names).filteredOn(permission.configure()::matches).containsExactly("orders", "Orders");
        assertThat(names).filteredOn(permission.write()::matches).containsExactly("orders");
    }

    @Test
    void aPolicyStillExpiresWhatWasQueued() {
        assertThat(client.queuedCount("orders")).isOne();

        broker.advance(Duration.ofHours(1));

        assertThat(client.queuedCount("orders")).isZero();
    }

    @Test
    void aDeadLetterIsInItsDeadQueue() {
        Event.Got dead = client.get("orders.dead");

        assertThat(client.textOf(dead)).isEqualTo("rejected");
        assertThat(dead.message().headers().text("x-first-death-reason")).isEqualTo("delivery_limit");
    }

    @Test
    void argumentsAndPolicyKeysThatWereIgnoredDoNotStopTheirQueueOrExchange() {
        client.publish(TestMessages.message("odd", "", "new", FieldTable.EMPTY));

        assertThat(client.drain("oddx")).containsExactly("odd", "last", "new");
    }

    @Test
    void aPolicyWhosePatternPcreReadsOtherwiseIsKeptAndRaisesAnAlarm() {
        List<Alarm> alarms = broker.ask(admin -> admin.alarms().all());
        List<Policy> policies = broker.ask(admin -> admin.policies().all());

        assertThat(policies).extracting(policy -> policy.pattern().text()).contains("^odd[\\w&&[^0-9]]$");
        assertThat(alarms).extracting(Alarm::kind).contains(AlarmKind.CHANGED_PATTERN);
    }

    @Test
    void aQuorumQueueHasItsMessagesWhateverTheirPriority() {
        assertThat(client.drain("quorum")).containsExactlyInAnyOrder("low", "high");
    }

    @Test
    void aBacklogKeepsItsOrderItsLargeBodyAndItsIds() {
        client.publish(messageWithId("7", "backlog", "a repeat", FieldTable.EMPTY));

        assertThat(client.drain("backlog"))
                .isEqualTo(Stream.of(
                                Stream.of("urgent", "out"),
                                IntStream.range(0, 50).mapToObj(Integer::toString),
                                Stream.of("split".repeat(60_000)))
                        .flatMap(part -> part)
                        .toList());
    }

    @Test
    void aRetryWaitsAndHoldsItsKey() {
        client.call(new Request.Get("keyed", false), Event.NothingToGet.class);

        broker.advance(Duration.ofHours(1));

        Event.Got retried = client.get("keyed");
        assertThat(client.textOf(retried)).isEqualTo("retries");
        assertThat(retried.message().headers().get("x-delivery-count")).isEqualTo(FieldValue.of(1));
        client.settle(retried.deliveryTag(), Request.AckType.ACK);
        assertThat(client.drain("keyed")).containsExactly("waits");
    }

    @Test
    void delayedMessagesComeWhenDueUnlessCancelled() {
        for (String due : List.of("first", "second", "third")) {
            assertThat(client.queuedCount("delayed")).isZero();
            broker.advance(Duration.ofHours(1));
            assertThat(client.drain("delayed")).containsExactly(due);
        }
    }

    @Test
    void aPreparedMessageIsCheckedAndCanBeCommitted() {
        broker.advance(Duration.ofHours(1));
        assertThat(client.queuedCount("checks")).isOne();

        client.control("commit", table("x-prepare", "open"));

        assertThat(client.drain("committed")).containsExactly("prepared");
    }

    @Test
    void aWebhookKeepsItsSecret() {
        List<Webhook> webhooks =
                broker.ask(admin -> List.copyOf(admin.webhooks().all()));

        assertThat(webhooks)
                .contains(new Webhook(host, "shop", "hooked", "http://127.0.0.1:9/in", "whsec_" + "A".repeat(32), 1));
    }

    @Test
    void historyTellsOfAMessageThatWasAcked() {
        assertThat(ZippedFolders.eventsOf(new TestHistory(broker), "guest", host, "acked"))
                .map(Enum::name)
                .containsExactly("PUBLISHED", "QUEUED", "DELIVERED", "ACKED");
    }
}
