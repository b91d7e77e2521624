package dev.waypost.history;

import static dev.waypost.engine.harness.TestMessages.messageWithId;
import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.admin.BulkJobProgress;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.history.job.MessageSelection;
import dev.waypost.history.job.ResendAction;
import dev.waypost.history.search.SearchFilter;
import dev.waypost.history.trace.MessageState;
import dev.waypost.history.trace.MessageTrace;
import dev.waypost.history.trace.TraceEvent;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TwoPhaseHistoryTest {
    private TestHistory fixture;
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
            assertThat(fixture.ids(queue, MessageState.PREPARED)).containsExactly("waiting");
            assertThat(fixture.ids(queue, MessageState.UNDECIDED)).containsExactly("stuck");
            assertThat(fixture.ids(queue, MessageState.ROLLED_BACK)).containsExactly("dropped");
        }
        assertThat(fixture.ids("q", null)).containsExactly("dropped", "committed", "waiting", "rescued", "stuck");
        assertThat(fixture.traceOf("rescued").states()).containsExactly(MessageState.QUEUED);
        assertThat(fixture.traceOf("rescued").queues()).isEqualTo(Map.of("q", MessageState.QUEUED));
        assertThat(fixture.search(new SearchFilter(
                        "of dropped", null, null, null, null, null, null, Long.MIN_VALUE, Long.MAX_VALUE, null, null)))
                .map(MessageTrace::state)
                .containsExactly(MessageState.ROLLED_BACK);
    }

    @Test
    void aMessageInASubstituteSystemQueueHasThatQueuesState() {
        start(Long.MAX_VALUE);
        client.declare("waypost.undecided", table("x-expires", 600_000));
        client.declare("waypost.unroutable", table("x-expires", 600_000));
        prepare("stuck", 1);
        client.publish(messageWithId("astray", "nowhere", "astray", table("x-deliver-in", 1)));
        runOutOfChecks();

        assertThat(fixture.traceOf("stuck").queues())
                .containsEntry("amq.kept.waypost.undecided", MessageState.UNDECIDED);
        assertThat(fixture.traceOf("astray").queues())
                .containsEntry("amq.kept.waypost.unroutable", MessageState.UNROUTABLE);
    }

    @Test
    void itsTimelineHasEachCheckAndTheDecision() {
        start(Long.MAX_VALUE);
        prepare("m", 1);
        runOutOfChecks();
        decide("commit", "m");

        List<TraceEvent.Type> types =
                fixture.traceOf("m").events().stream().map(TraceEvent::type).toList();

        assertThat(types)
                .startsWith(TraceEvent.Type.PUBLISHED, TraceEvent.Type.PREPARED, TraceEvent.Type.CHECKED)
                .endsWith(
                        TraceEvent.Type.CHECKED,
                        TraceEvent.Type.UNDECIDED,
                        TraceEvent.Type.QUEUED,
                        TraceEvent.Type.COMMITTED,
                        TraceEvent.Type.QUEUED)
                .hasSize(21);
    }

    @Test
    void aPreparedMessageThatIsOlderThanHistoryIsStillFound() {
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

        assertThat(fixture.traceOf("waiting").state()).isEqualTo(MessageState.PREPARED);
        assertThat(fixture.traceOf("waiting").events()).map(TraceEvent::reason).containsExactly("older than history");
        assertThat(fixture.traceOf("stuck").state()).isEqualTo(MessageState.UNDECIDED);
        assertThat(fixture.traceOf("unlisted").state()).isEqualTo(MessageState.UNDECIDED);
        assertThat(fixture.ids(null, MessageState.UNDECIDED)).containsExactly("unlisted", "stuck");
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
        SearchFilter ofQueue =
                new SearchFilter(null, null, null, null, null, "q", null, Long.MIN_VALUE, Long.MAX_VALUE, null, null);

        BulkJobProgress job = fixture.run(new ResendAction(new MessageSelection(null, ofQueue), "again"));

        assertThat(client.drain("again")).containsExactly("committed");
        assertThat(job.skippedTotal()).isEqualTo(3);
    }

    private void start(long historyBytes) {
        fixture = new TestHistory(historyBytes);
        client = fixture.broker.connect();
        client.declare("q");
        client.declare("checks");
    }

    private void prepare(String id, long timeoutMillis) {
        client.publish(messageWithId(
                id,
                "q",
                id,
                table("x-prepare", "of " + id, "x-prepare-check", "checks", "x-prepare-timeout", timeoutMillis)));
    }

    private void decide(String action, String id) {
        client.control(action, table("x-prepare", "of " + id));
    }

    private void runOutOfChecks() {
        IntStream.range(0, 16).forEach(i -> fixture.broker.advanceMillis(2));
    }
}
