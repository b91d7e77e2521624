package dev.waypost.bus;

import static dev.waypost.bus.BusFixture.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.bus.fixture.DatabaseServer;
import dev.waypost.junit.WaypostExtension;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RequestTest {
    @RegisterExtension
    static final WaypostExtension WAYPOST = WaypostExtension.create();

    @RegisterExtension
    final BusFixture fixture = new BusFixture(WAYPOST::amqpUri);

    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    private static void respond(Bus bus, Responder<String> responder) {
        bus.subscribe(Subscription.to("quotes", String.class)
                .group("pricing")
                .retry(Retry.fixed(2, Duration.ZERO))
                .respond(responder));
    }

    @Test
    void eachInstanceGetsItsOwnRepliesAndOnlyFromTheResponder() throws Exception {
        var database = fixture.database(DatabaseServer.POSTGRESQL);
        var responder = fixture.bus(fixture.database(DatabaseServer.POSTGRESQL));
        respond(responder, it -> it.payload().equals("none") ? null : it.payload() + "!");
        responder.subscribe(
                Subscription.to("quotes", Integer.class).group("dying").handle(it -> {}));
        BusFixture.collect(responder, "quotes", "audit");
        var instances = List.of(fixture.bus(database), fixture.bus(database));

        var replies = IntStream.range(0, 6)
                .mapToObj(i -> instances.get(i % 2).request("quotes", "q" + i, String.class, TIMEOUT))
                .toList();

        assertThat(replies)
                .extracting(CompletableFuture::join)
                .containsExactly("q0!", "q1!", "q2!", "q3!", "q4!", "q5!");
        assertThat(instances
                        .get(0)
                        .request("quotes", "none", String.class, TIMEOUT)
                        .get())
                .isNull();
    }

    @Test
    void theFutureFailsWhenTheMessageDiesAndNotAtARetry() throws Exception {
        var bus = fixture.bus(fixture.database(DatabaseServer.POSTGRESQL));
        respond(bus, it -> {
            if (it.attempt() == 1 || it.payload().equals("bad")) {
                throw new IllegalStateException("no price");
            }
            return "second time";
        });

        assertThat(bus.request("quotes", "good", String.class, TIMEOUT).get()).isEqualTo("second time");
        assertThatThrownBy(bus.request(Message.of("quotes", "bad").id("r1"), String.class, TIMEOUT)::get)
                .cause()
                .isInstanceOf(RequestFailed.class)
                .hasMessageContainingAll("r1", "pricing", "no price");
        assertThatThrownBy(bus.request("quotes", "good", Integer.class, TIMEOUT)::get)
                .hasMessageContaining("cannot be read as");
    }

    @Test
    void aRequestBelongsToItsTransaction() throws Exception {
        var bus = fixture.bus(fixture.database(DatabaseServer.POSTGRESQL));
        var asked = new CopyOnWriteArrayList<String>();
        respond(bus, it -> asked.add(it.payload()));
        var replies = new ArrayList<CompletableFuture<Boolean>>();

        assertThatThrownBy(() -> bus.inTransaction(connection -> {
                    replies.add(bus.request("quotes", "undone", Boolean.class, TIMEOUT));
                    replies.get(0).thenApply(it -> it).join();
                }))
                .hasMessageContaining("Wait after the commit");
        bus.inTransaction(connection -> replies.add(bus.request("quotes", "committed", Boolean.class, TIMEOUT)));

        assertThatThrownBy(replies.get(0)::get).hasMessageContaining("did not commit");
        assertThat(replies.get(1).get()).isTrue();
        assertThat(asked).containsExactly("committed");
    }

    @Test
    void aTimeoutAndClosingFailTheFutureAndLateRepliesAreDropped() throws Exception {
        var database = fixture.database(DatabaseServer.POSTGRESQL);
        var responder = fixture.bus(database);
        var events = BusFixture.events(responder);
        var answer = new CompletableFuture<String>();
        respond(responder, it -> answer.join());
        var bus = fixture.bus();

        var open = bus.request(Message.of("quotes", "a").id("r1"), String.class, TIMEOUT);
        assertThatThrownBy(() -> bus.request(Message.of("quotes", "a").id("r1"), String.class, TIMEOUT))
                .hasMessageContaining("awaits its reply already");
        assertThatThrownBy(bus.request("quotes", "b", String.class, Duration.ofMillis(20))::get)
                .hasCauseInstanceOf(TimeoutException.class);
        bus.close();
        answer.complete("late");

        assertThatThrownBy(open::get).hasMessageContaining("closed before the reply");
        await().until(() ->
                Collections.frequency(events, Event.Kind.HANDLED) == 2 && database.count("waypost_outbox") == 0);
    }
}
