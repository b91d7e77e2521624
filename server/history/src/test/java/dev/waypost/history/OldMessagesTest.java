package dev.waypost.history;

import static dev.waypost.engine.harness.Samples.identified;
import static dev.waypost.engine.harness.Samples.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.client.Request;
import dev.waypost.engine.harness.TestBroker;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.engine.message.Property;
import dev.waypost.history.job.Clear;
import dev.waypost.history.job.EndDelay;
import dev.waypost.history.job.Resend;
import dev.waypost.history.job.Selection;
import dev.waypost.history.search.Cursor;
import dev.waypost.history.search.Filter;
import dev.waypost.history.search.Refs;
import dev.waypost.history.search.Search;
import dev.waypost.history.story.Reading;
import dev.waypost.history.story.State;
import dev.waypost.history.story.Story;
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

    private final Archive archive = new Archive(8192);
    private TestClient client = archive.broker.connect();

    @BeforeEach
    void leaveMessagesBehind() {
        client.declare("q", table("x-delivery-limit", 0));
        client.declare("busy");
        client.publish(identified("dead", "q", "", Archive.NO_HEADERS));
        client.settle(client.get("q").deliveryTag(), Request.Verdict.REQUEUE);
        for (String id : List.of("later", "never", "withdrawn")) {
            client.publish(identified(id, "q", id, table("x-deliver-in", MONTH_MILLIS)));
        }
        client.control("cancel", table("x-message-id", "withdrawn"));
        client.publish(identified("waiting", "q", "waiting", Archive.NO_HEADERS));
        client.publish(identified("done", "busy", "", Archive.NO_HEADERS));
        passTraffic();
        assertThat(archive.files(".packed")).isNotEmpty();
    }

    @Test
    void theyAreFoundByIdByStateAndByRefWhileWhatHasEndedIsForgotten() {
        Map<String, State> states = Map.of(
                "dead", State.DEAD, "later", State.DELAYED, "withdrawn", State.CANCELLED, "waiting", State.QUEUED);

        states.forEach((id, state) -> {
            Story story = archive.story(id);
            assertThat(story.state()).as(id).isEqualTo(state);
            assertThat(story.publishedAtMillis()).isEqualTo(TestBroker.START_MILLIS);
            assertThat(archive.ids(null, state)).containsOnlyOnce(id);
            assertThat(archive.read(reading -> Refs.storyOf(reading, story.ref()))
                            .state())
                    .isEqualTo(state);
        });
        assertThat(archive.ids("q", null)).containsExactly("waiting", "withdrawn", "never", "later");
        assertThat(archive.ids(null, null)).doesNotContain("done");
    }

    @Test
    void oneWhoseCopyIsInHistoryIsStillFoundWhereItWaits() {
        archive.run(new Resend(
                new Selection(
                        List.of(
                                archive.story("waiting").ref(),
                                archive.story("later").ref()),
                        Filter.ALL),
                "busy"));

        assertThat(archive.search(new Filter(
                        null, "waiting", null, null, null, "q", null, Long.MIN_VALUE, Long.MAX_VALUE, null, null)))
                .hasSize(1);
        Filter later =
                new Filter(null, "later", null, null, null, null, null, Long.MIN_VALUE, Long.MAX_VALUE, null, null);
        assertThat(archive.run(new EndDelay(new Selection(null, later), true)).done())
                .isEqualTo(1);
    }

    @Test
    void aReadingOutlastsTheHistoryThatItBeganWith() {
        Reading begun = archive.read(reading -> reading);
        passTraffic();

        List<Story> found = new ArrayList<>();
        Search.run(begun, Filter.ALL, Cursor.START, found::add, () -> true);

        assertThat(found)
                .map(story -> story.message().properties().text(Property.MESSAGE_ID))
                .contains("waiting");
    }

    @Test
    void theyAreFoundWithoutTheirSearchFilesToo() {
        archive.files(".search").forEach(archive.broker.disk()::delete);
        archive.broker.disk().syncFolder();
        archive.crash();

        assertThat(archive.story("later").state()).isEqualTo(State.DELAYED);
    }

    @Test
    void theyCanBeReleasedCancelledAndRedriven() {
        archive.run(new EndDelay(new Selection(List.of(archive.story("later").ref()), Filter.ALL), false));
        archive.run(new EndDelay(new Selection(List.of(archive.story("never").ref()), Filter.ALL), true));
        archive.run(new Clear(
                "q.dead",
                new Clear.Choice(Set.of(archive.story("dead").ref()), null, null, null, Long.MAX_VALUE),
                true));
        archive.crash();
        client = archive.broker.connect();

        assertThat(archive.story("never").state()).isEqualTo(State.CANCELLED);
        assertThat(archive.story("later").state()).isEqualTo(State.QUEUED);
        assertThat(archive.story("dead").state()).isEqualTo(State.QUEUED);
        assertThat(client.drain("q")).containsExactly("waiting", "later", "");
        archive.broker.advanceMillis(2 * MONTH_MILLIS);
        assertThat(client.drain("q")).isEmpty();
        assertThat(archive.broker
                        .ask(office -> office.views().findQueue("/", "q"))
                        .delayed())
                .isZero();
    }

    @Test
    void searchFilesGoWithTheLastMessageThatTheyLeadTo() {
        assertThat(archive.files(".search").size())
                .isLessThanOrEqualTo(archive.files(".log").size()
                        + 2 * archive.files(".packed").size());
    }

    private void passTraffic() {
        for (int i = 0; i < 100; i++) {
            client.publish("busy", "x".repeat(1000));
            client.drain("busy");
            archive.history().index();
        }
    }
}
