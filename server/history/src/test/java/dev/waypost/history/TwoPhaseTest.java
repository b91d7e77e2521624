package dev.waypost.history;

import static dev.waypost.engine.harness.Samples.identified;
import static dev.waypost.engine.harness.Samples.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.bulk.JobCounts;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.history.job.Resend;
import dev.waypost.history.job.Selection;
import dev.waypost.history.search.Filter;
import dev.waypost.history.story.Event;
import dev.waypost.history.story.State;
import dev.waypost.history.story.Story;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TwoPhaseTest {
    private Archive archive;
    private TestClient client;

    @Test
    void aPreparedMessageIsFoundByItsStateItsQueueAndItsTransaction() {
        start(Long.MAX_VALUE);
        prepare("stuck", 1);
        prepare("rescued", 1);
        runOutOfChecks();
        Stream.of("waiting", "committed", "dropped").forEach(id -> prepare(id, 1_000_000));
        decide("commit", "committed");
        decide("commit", "rescued");
        decide("rollback", "dropped");

        for (String queue : Arrays.asList(null, "q")) {
            assertThat(archive.ids(queue, State.PREPARED)).containsExactly("waiting");
            assertThat(archive.ids(queue, State.UNDECIDED)).containsExactly("stuck");
            assertThat(archive.ids(queue, State.ROLLED_BACK)).containsExactly("dropped");
        }
        assertThat(archive.ids("q", null)).containsExactly("dropped", "committed", "waiting", "rescued", "stuck");
        assertThat(archive.story("rescued").states()).containsExactly(State.QUEUED);
        assertThat(archive.story("rescued").queues()).isEqualTo(Map.of("q", State.QUEUED));
        assertThat(archive.search(new Filter(
                        "of dropped", null, null, null, null, null, null, Long.MIN_VALUE, Long.MAX_VALUE, null, null)))
                .map(Story::state)
                .containsExactly(State.ROLLED_BACK);
    }

    @Test
    void itsTimelineHasEachCheckAndTheDecision() {
        start(Long.MAX_VALUE);
        prepare("m", 1);
        runOutOfChecks();
        decide("commit", "m");

        List<Event.Type> types =
                archive.story("m").events().stream().map(Event::type).toList();

        assertThat(types)
                .startsWith(Event.Type.PUBLISHED, Event.Type.PREPARED, Event.Type.CHECKED)
                .endsWith(
                        Event.Type.CHECKED,
                        Event.Type.UNDECIDED,
                        Event.Type.QUEUED,
                        Event.Type.COMMITTED,
                        Event.Type.QUEUED)
                .hasSize(21);
    }

    @Test
    void oneThatIsOlderThanHistoryIsStillFound() {
        start(0);
        prepare("stuck", 1);
        prepare("unlisted", 1);
        runOutOfChecks();
        client.call(new Request.Get("waypost.undecided", true));
        prepare("waiting", 1_000_000);
        client.declare("noise");
        for (int i = 0; i < 100; i++) {
            client.publish("noise", "n".repeat(1000));
            client.drain("noise");
        }

        assertThat(archive.story("waiting").state()).isEqualTo(State.PREPARED);
        assertThat(archive.story("waiting").events()).map(Event::reason).containsExactly("older than history");
        assertThat(archive.story("stuck").state()).isEqualTo(State.UNDECIDED);
        assertThat(archive.story("unlisted").state()).isEqualTo(State.UNDECIDED);
        assertThat(archive.ids(null, State.UNDECIDED)).containsExactly("unlisted", "stuck");
    }

    @Test
    void whatIsNotCommittedIsNotSentAgain() {
        start(Long.MAX_VALUE);
        client.declare("again");
        prepare("stuck", 1);
        runOutOfChecks();
        Stream.of("waiting", "committed", "dropped").forEach(id -> prepare(id, 1_000_000));
        decide("commit", "committed");
        decide("rollback", "dropped");
        Filter ofQueue =
                new Filter(null, null, null, null, null, "q", null, Long.MIN_VALUE, Long.MAX_VALUE, null, null);

        JobCounts job = archive.run(new Resend(new Selection(null, ofQueue), "again"));

        assertThat(client.drain("again")).containsExactly("committed");
        assertThat(job.skippedInAll()).isEqualTo(3);
    }

    private void start(long historyBytes) {
        archive = new Archive(historyBytes);
        client = archive.broker.connect();
        client.declare("q");
        client.declare("checks");
    }

    private void prepare(String id, long timeoutMillis) {
        client.publish(identified(
                id,
                "q",
                id,
                table("x-prepare", "of " + id, "x-prepare-check", "checks", "x-prepare-timeout", timeoutMillis)));
    }

    private void decide(String action, String id) {
        client.control(action, table("x-prepare", "of " + id));
    }

    private void runOutOfChecks() {
        IntStream.range(0, 16).forEach(i -> archive.broker.advanceMillis(2));
    }
}
