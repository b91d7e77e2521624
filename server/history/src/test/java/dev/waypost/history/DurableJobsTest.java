package dev.waypost.history;

import static dev.waypost.engine.harness.Samples.identified;
import static dev.waypost.engine.harness.Samples.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.access.PasswordHash;
import dev.waypost.engine.access.Permission;
import dev.waypost.engine.access.User;
import dev.waypost.engine.bulk.BulkJob;
import dev.waypost.engine.bulk.BulkJob.Phase;
import dev.waypost.engine.bulk.BulkJobs;
import dev.waypost.engine.chronicle.Party;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.harness.TestBroker;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.history.job.Clear;
import dev.waypost.history.job.Jobs;
import dev.waypost.history.job.Resend;
import dev.waypost.history.job.Selection;
import dev.waypost.history.search.Filter;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DurableJobsTest {
    private static final Filter IN_Q =
            new Filter(null, null, null, null, null, "q", null, Long.MIN_VALUE, Long.MAX_VALUE, null, null);
    private static final Clear.Choice ALL = new Clear.Choice(null, null, null, null, Long.MAX_VALUE);

    private final Archive archive = new Archive(8192);
    private TestClient client = archive.broker.connect();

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
        ids.forEach(redrive ? this::sendAndKill : this::send);
        String id = archive.create(redrive ? new Clear("q.dead", ALL, true) : resend(), false);
        if (redrive) {
            sendAndKill("later");
        } else {
            send("later");
        }

        archive.crash();
        Set<Long> doneAtCrashes = new TreeSet<>();
        for (int questions = 1; archive.job(id).phase().isActive(); questions++) {
            BulkJob before = archive.job(id);
            archive.stopAfter(questions);
            archive.history().jobs().resume();
            archive.crash();
            questions = archive.job(id).equals(before) ? questions : 0;
            doneAtCrashes.add(archive.job(id).counts().done());
        }

        assertThat(archive.job(id).phase()).isEqualTo(Phase.DONE);
        assertThat(doneAtCrashes).contains(0L, 256L, 1100L);
        assertThat(archive.broker.connect().drain(redrive ? "q" : "copies")).isEqualTo(ids);
    }

    @Test
    void aSetOutlastsCompactionAndARestartAndIsActedOnOnce() {
        sendAndKill("counted");
        String id = archive.run(archive.create(new Clear("q.dead", ALL, true), true))
                .id();
        sendAndKill("later");
        for (int i = 0; i < 400; i++) {
            client.publish("copies", "x".repeat(200));
            client.drain("copies");
        }
        assertThat(archive.files(".packed")).isNotEmpty();
        archive.crash();
        client = archive.broker.connect();

        assertThat(confirm(id)).isTrue();
        assertThat(archive.run(id).counts().done()).isOne();
        assertThat(confirm(id)).isFalse();

        assertThat(client.drain("q")).containsExactly("counted");
    }

    @Test
    void aDryRunIsForgottenAfterAnHour() {
        send("a");
        String id = archive.run(archive.create(resend(), true)).id();

        archive.broker.advanceMillis(BulkJobs.CONFIRMABLE_MILLIS - 1);
        assertThat(archive.job(id)).isNotNull();
        archive.crash();
        archive.broker.advanceMillis(1);

        assertThat(archive.job(id)).isNull();
    }

    @Test
    void oneUsersJobsDoNotPushOutAnothersDryRun() {
        send("a");
        String first = archive.run(archive.create(resend(), true)).id();
        archive.ask(office -> {
            office.accounts().save(new User("bob", PasswordHash.NONE, List.of()));
            return office.accounts().grant(Permission.full("bob", TestBroker.HOST));
        });

        List<String> bobs = Stream.generate(() -> archive.ask(office -> office.jobs()
                        .stop(Jobs.create(office, new Party("bob", "", ""), TestBroker.HOST, resend(), true))
                        .id()))
                .limit(BulkJobs.MAX_REMEMBERED)
                .toList();

        assertThat(archive.job(bobs.get(0))).isNull();
        assertThat(archive.job(bobs.get(1))).isNotNull();
        assertThat(confirm(first)).isTrue();
    }

    @Test
    void aSetIsNotActedOnOnceItsUsersPermissionsHaveChanged() {
        send("a");
        String id = archive.run(archive.create(resend(), true)).id();
        archive.ask(office -> office.accounts().grant(Permission.none("ann", TestBroker.HOST)));

        confirm(id);

        assertThat(archive.run(id).error()).contains("permissions of user 'ann' have changed");
        assertThat(client.drain("copies")).isEmpty();
    }

    private static Resend resend() {
        return new Resend(new Selection(null, IN_Q), "copies");
    }

    private boolean confirm(String id) {
        return archive.ask(office -> office.jobs().confirm(office.jobs().find(id)));
    }

    private void send(String id) {
        client.publish(identified(id, "q", id, Archive.NO_HEADERS));
    }

    private void sendAndKill(String id) {
        send(id);
        client.settle(client.get("q").deliveryTag(), Request.Verdict.REQUEUE);
    }
}
