package dev.waypost.history;

import static dev.waypost.engine.harness.TestMessages.messageWithId;
import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.message.MessageProperty;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.history.job.DeadLetterAction;
import dev.waypost.history.job.EndDelayAction;
import dev.waypost.history.job.MessageSelection;
import dev.waypost.history.job.ResendAction;
import dev.waypost.history.search.MessageSearch;
import dev.waypost.history.search.RefResolver;
import dev.waypost.history.search.SearchCursor;
import dev.waypost.history.search.SearchFilter;
import dev.waypost.history.trace.HistoryReader;
import dev.waypost.history.trace.MessageState;
import dev.waypost.history.trace.MessageTrace;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Live messages whose segments have been compacted, so that their facts are gone. */
class OldMessagesTest {
    private static final long MONTH_MILLIS = Duration.ofDays(30).toMillis();

    private final TestHistory fixture = new TestHistory(8192);
    private TestClient client = fixture.broker.connect();

    @BeforeEach
    void leaveMessagesBehind() {
        client.declare("q", table("x-delivery-limit", 0));
        client.declare("busy");
        client.publish(messageWithId("dead", "q", "", TestHistory.NO_HEADERS));
        client.settle(client.get("q").deliveryTag(), Request.AckType.NACK_REQUEUE);
        for (String id : List.of("later", "never", "withdrawn")) {
            client.publish(messageWithId(id, "q", id, table("x-deliver-in", MONTH_MILLIS)));
        }
        client.control("cancel", table("x-message-id", "withdrawn"));
        client.publish(messageWithId("waiting", "q", "waiting", TestHistory.NO_HEADERS));
        client.publish(messageWithId("done", "busy", "", TestHistory.NO_HEADERS));
        passTraffic();
        assertThat(fixture.files(".packed")).isNotEmpty();
    }

    @Test
    void theyAreFoundByIdByStateAndByRefWhileSettledMessagesAreGone() {
        Map<String, MessageState> states = Map.of(
                "dead",
                MessageState.DEAD,
                "later",
                MessageState.DELAYED,
                "withdrawn",
                MessageState.CANCELLED,
                "waiting",
                MessageState.QUEUED);

        states.forEach((id, state) -> {
            MessageTrace trace = fixture.traceOf(id);
            assertThat(trace.state()).as(id).isEqualTo(state);
            assertThat(trace.publishedAtMillis()).isEqualTo(SimulatedEngine.START_MILLIS);
            assertThat(fixture.ids(null, state)).containsOnlyOnce(id);
            assertThat(fixture.read(reader -> RefResolver.traceOf(reader, trace.ref()))
                            .state())
                    .isEqualTo(state);
        });
        assertThat(fixture.ids("q", null)).containsExactly("waiting", "withdrawn", "never", "later");
        assertThat(fixture.ids(null, null)).doesNotContain("done");
    }

    @Test
    void aMessageWhoseCopyIsInHistoryIsStillFoundWhereItWaits() {
        fixture.run(new ResendAction(
                new MessageSelection(
                        List.of(
                                fixture.traceOf("waiting").ref(),
                                fixture.traceOf("later").ref()),
                        SearchFilter.ALL),
                "busy"));

        assertThat(fixture.search(new SearchFilter(
                        null, "waiting", null, null, null, "q", null, Long.MIN_VALUE, Long.MAX_VALUE, null, null)))
                .hasSize(1);
        SearchFilter later = new SearchFilter(
                null, "later", null, null, null, null, null, Long.MIN_VALUE, Long.MAX_VALUE, null, null);
        assertThat(fixture.run(new EndDelayAction(new MessageSelection(null, later), true))
                        .done())
                .isEqualTo(1);
    }

    @Test
    void aReaderOutlastsTheHistoryThatItBeganWith() {
        HistoryReader begun = fixture.read(reader -> reader);
        passTraffic();

        List<MessageTrace> found = new ArrayList<>();
        MessageSearch.run(
                begun, 0, SearchFilter.ALL, SearchCursor.START, (trace, after) -> found.add(trace), () -> true);

        assertThat(found)
                .map(trace -> trace.message().properties().text(MessageProperty.MESSAGE_ID))
                .contains("waiting");
    }

    @Test
    void theyAreFoundWithoutTheirSearchFilesToo() {
        fixture.files(".search").forEach(fixture.broker.disk()::delete);
        fixture.broker.disk().syncFolder();
        fixture.crash();

        assertThat(fixture.traceOf("later").state()).isEqualTo(MessageState.DELAYED);
    }

    @Test
    void theyCanBeReleasedCancelledAndRedriven() {
        fixture.run(new EndDelayAction(
                new MessageSelection(List.of(fixture.traceOf("later").ref()), SearchFilter.ALL), false));
        fixture.run(new EndDelayAction(
                new MessageSelection(List.of(fixture.traceOf("never").ref()), SearchFilter.ALL), true));
        fixture.run(new DeadLetterAction(
                "q.dead",
                new DeadLetterAction.DeadLetterFilter(
                        Set.of(fixture.traceOf("dead").ref()), null, null, null, Long.MAX_VALUE),
                true));
        fixture.crash();
        client = fixture.broker.connect();

        assertThat(fixture.traceOf("never").state()).isEqualTo(MessageState.CANCELLED);
        assertThat(fixture.traceOf("later").state()).isEqualTo(MessageState.QUEUED);
        assertThat(fixture.traceOf("dead").state()).isEqualTo(MessageState.QUEUED);
        assertThat(client.drain("q")).containsExactly("waiting", "later", "");
        fixture.broker.advanceMillis(2 * MONTH_MILLIS);
        assertThat(client.drain("q")).isEmpty();
        assertThat(fixture.broker
                        .ask(admin -> admin.views().findQueue("/", "q"))
                        .delayed())
                .isZero();
    }

    @Test
    void searchFilesGoWithTheLastMessageThatTheyLeadTo() {
        assertThat(fixture.files(".search").size())
                .isLessThanOrEqualTo(fixture.files(".log").size()
                        + 2 * fixture.files(".packed").size());
    }

    private void passTraffic() {
        for (int i = 0; i < 100; i++) {
            client.publish("busy", "x".repeat(1000));
            client.drain("busy");
            fixture.history().index();
        }
    }
}
