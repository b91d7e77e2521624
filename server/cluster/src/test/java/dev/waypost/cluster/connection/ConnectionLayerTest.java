package dev.waypost.cluster.connection;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.ClientPeer;
import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Output;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.Submission;
import dev.waypost.engine.api.link.ToLeader;
import dev.waypost.engine.api.link.ToNode;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperties;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The layer alone, with the test as its leader. */
class ConnectionLayerTest {
    private static final int MIB = 1 << 20;

    private final List<ToLeader> sent = new ArrayList<>();
    private final ConnectionLayer layer = new ConnectionLayer(this::dial, () -> this.nowMillis);
    private LeaderLink.Receiver link;
    private long nowMillis;

    @BeforeEach
    void attach() {
        layer.follow("leader");
        link.onMessages(List.of(new ToNode.Attached(1)));
    }

    @Test
    void aClientThatDoesNotReadGetsNoMoreCredit() {
        Client client = new Client();
        client.submit(new Request.Ping(), 0);
        long deliveredBytes = 0;
        for (int i = 0; i < 10_000; i++) {
            client.hasRoom = i < 5000;
            deliveredBytes += deliver(1000);
            assertThat(creditBytes() - deliveredBytes).isLessThanOrEqualTo(3 * MIB / 2);
        }
        assertThat(creditBytes())
                .as("credit stops with the reading")
                .isBetween(deliveredBytes / 2, deliveredBytes / 2 + 3 * MIB / 2);

        client.hasRoom = true;
        client.submit(new Request.Drained(), 0);

        assertThat(creditBytes()).isGreaterThan(deliveredBytes);
    }

    @Test
    void aLeaderThatAppliesNothingIsSentABoundedAmount() {
        Client client = new Client();
        for (int i = 0; i < 20; i++) {
            client.submit(new Request.Ping(), MIB);
        }
        assertThat(sentRequests()).hasSize(8);

        new Client().submit(new Request.Ping(), 100);
        assertThat(sentRequests())
                .as("an idle client does not wait for a busy one")
                .hasSize(9);
        link.onMessages(List.of(new ToNode.Outputs(1, 3, List.of())));

        assertThat(client.handledCount).isEqualTo(3);
        assertThat(sentRequests()).hasSize(12);
    }

    @Test
    void aNodeThatWasFrozenPassesOnNothingAfterItsLease() {
        Client client = new Client();
        client.submit(new Request.Ping(), 0);

        nowMillis += ConnectionLayer.LEASE_MILLIS;
        deliver(10);

        assertThat(client.events).singleElement().isInstanceOf(Event.Refused.class);
    }

    /** Delivers to the first connection, and returns the credit that this takes. */
    private int deliver(int bodyBytes) {
        Message message = Message.of("", "queue", MessageProperties.NONE, new byte[bodyBytes]);
        Output output = new Output(1, 0, new Event.Delivered("tag", 1, false, message, 0, 0));
        link.onMessages(List.of(new ToNode.Outputs(1, 1, List.of(output))));
        return ToNode.Outputs.creditFor(message);
    }

    private long creditBytes() {
        return sent.stream()
                .mapToLong(message -> message instanceof ToLeader.Credit credit ? credit.bytes() : 0)
                .sum();
    }

    private List<ToLeader> sentRequests() {
        return sent.stream().filter(ToLeader.Requests.class::isInstance).toList();
    }

    private LeaderLink dial(String leader, LeaderLink.Receiver receiver) {
        link = receiver;
        return new LeaderLink() {
            @Override
            public void send(List<ToLeader> messages) {
                sent.addAll(messages);
            }

            @Override
            public void close() {}
        };
    }

    private final class Client implements ClientPeer {
        final List<Event> events = new ArrayList<>();
        boolean hasRoom = true;
        int handledCount;

        void submit(Request request, int sizeBytes) {
            List<Command> commands = List.of(new Command(0, 0, false, request));
            layer.submit(List.of(new Submission(this, commands, sizeBytes, () -> handledCount++)));
        }

        @Override
        public void send(List<Output> outputs) {
            outputs.forEach(output -> events.add(output.event()));
        }

        @Override
        public boolean hasRoom() {
            return hasRoom;
        }

        @Override
        public void reserve(Message message) {}
    }
}
