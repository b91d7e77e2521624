package dev.waypost.history;

import static dev.waypost.engine.harness.TestMessages.messageWithId;
import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.admin.BulkJobLifecycle;
import dev.waypost.engine.api.access.PasswordHash;
import dev.waypost.engine.api.access.Permission;
import dev.waypost.engine.api.access.User;
import dev.waypost.engine.api.admin.BulkJob;
import dev.waypost.engine.api.admin.BulkJob.Phase;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.fact.Actor;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.history.job.DeadLetterAction;
import dev.waypost.history.job.MessageSelection;
import dev.waypost.history.job.ResendAction;
import dev.waypost.history.search.SearchFilter;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DurableJobsTest {
    private static final SearchFilter IN_Q =
            new SearchFilter(null, null, null, null, null, "q", null, Long.MIN_VALUE, Long.MAX_VALUE, null, null);
    private static final DeadLetterAction.DeadLetterFilter ALL =
            new DeadLetterAction.DeadLetterFilter(null, null, null, null, Long.MAX_VALUE);

    private final TestHistory fixture = new TestHistory(8192);
    private TestClient client = fixture.broker.connect();

    @BeforeEach
    void declare() {
        client.declare("q", table("x-delivery-limit", 0));
        client.declare("copies");
    }

    /**
     * A start that made no progress is followed by one that may call the engine once more, so every stage is cut short.
     */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aJobGoesOnAfterEachCrashAndSendsEachMessageOnce(boolean redrive) {
        List<String> ids = IntStream.range(0, 1100).mapToObj(String::valueOf).toList();
        ids.forEach(redrive ? this::sendAndDeadLetter : this::send);
        String id = fixture.create(redrive ? new DeadLetterAction("q.dead", ALL, true) : action(), false);
        if (redrive) {
            sendAndDeadLetter("later");
        } else {
            send("later");
        }

        fixture.crash();
        Set<Long> doneAtCrashes = new TreeSet<>();
        for (int calls = 1; fixture.job(id).phase().isActive(); calls++) {
            BulkJob before = fixture.job(id);
            fixture.stopAfter(calls);
            fixture.history().jobs().resume();
            fixture.crash();
            calls = fixture.job(id).equals(before) ? calls : 0;
            doneAtCrashes.add(fixture.job(id).counts().done());
        }

        assertThat(fixture.job(id).phase()).isEqualTo(Phase.DONE);
        assertThat(doneAtCrashes).contains(0L, 256L, 1100L);
        assertThat(fixture.broker.connect().drain(redrive ? "q" : "copies")).isEqualTo(ids);
    }

    @Test
    void aSetOutlastsCompactionAndARestartAndIsActedOnOnce() {
        sendAndDeadLetter("counted");
        String id = fixture.run(fixture.create(new DeadLetterAction("q.dead", ALL, true), true))
                .id();
        sendAndDeadLetter("later");
        for (int i = 0; i < 400; i++) {
            client.publish("copies", "x".repeat(200));
            client.drain("copies");
        }
        assertThat(fixture.files(".packed")).isNotEmpty();
        fixture.crash();
        client = fixture.broker.connect();

        assertThat(confirm(id)).isTrue();
        assertThat(fixture.run(id).counts().done()).isOne();
        assertThat(confirm(id)).isFalse();

        assertThat(client.drain("q")).containsExactly("counted");
    }

    @Test
    void aDryRunExpiresAfterAnHour() {
        send("a");
        String id = fixture.run(fixture.create(action(), true)).id();

        fixture.broker.advanceMillis(BulkJobLifecycle.CONFIRMABLE_MILLIS - 1);
        assertThat(fixture.job(id)).isNotNull();
        fixture.crash();
        fixture.broker.advanceMillis(1);

        assertThat(fixture.job(id)).isNull();
    }

    @Test
    void oneUsersJobsDoNotPushOutAnothersDryRun() {
        send("a");
        String first = fixture.run(fixture.create(action(), true)).id();
        fixture.callMetadata(admin -> {
            admin.accounts().save(new User("bob", PasswordHash.NONE, List.of()));
            return admin.accounts().grant(Permission.full("bob", SimulatedEngine.HOST));
        });

        List<String> bobs = Stream.generate(() -> fixture.callMetadata(admin -> admin.jobs()
                        .stop(fixture.history()
                                .jobs()
                                .create(
                                        admin,
                                        UUID.randomUUID().toString(),
                                        new Actor("bob", "", ""),
                                        SimulatedEngine.HOST,
                                        action(),
                                        true))
                        .id()))
                .limit(BulkJobLifecycle.MAX_STORED)
                .toList();

        assertThat(fixture.job(bobs.get(0))).isNull();
        assertThat(fixture.job(bobs.get(1))).isNotNull();
        assertThat(confirm(first)).isTrue();
    }

    @Test
    void aSetIsNotActedOnOnceItsUsersPermissionsHaveChanged() {
        send("a");
        String id = fixture.run(fixture.create(action(), true)).id();
        fixture.callMetadata(admin -> admin.accounts().grant(Permission.none("ann", SimulatedEngine.HOST)));

        confirm(id);

        assertThat(fixture.run(id).error()).contains("permissions of user 'ann' have changed");
        assertThat(client.drain("copies")).isEmpty();
    }

    private static ResendAction action() {
        return new ResendAction(new MessageSelection(null, IN_Q), "copies");
    }

    private boolean confirm(String id) {
        return fixture.callMetadata(admin -> admin.jobs().confirm(admin.jobs().find(id)));
    }

    private void send(String id) {
        client.publish(messageWithId(id, "q", id, TestHistory.NO_HEADERS));
    }

    private void sendAndDeadLetter(String id) {
        send(id);
        client.settle(client.get("q").deliveryTag(), Request.AckType.NACK_REQUEUE);
    }
}
