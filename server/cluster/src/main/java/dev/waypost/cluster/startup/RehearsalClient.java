package dev.waypost.cluster.startup;

import dev.waypost.cluster.connection.ConnectionLayer;
import dev.waypost.engine.api.client.ClientPeer;
import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.ConnectionOrigin;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Output;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.Submission;
import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.definition.BindingDestination;
import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.message.Delay;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperties;
import dev.waypost.engine.api.message.MessageProperty;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The client of a {@link PromotionRehearsal}. It makes the requests that are likely to be waiting for a new leader. */
final class RehearsalClient implements ClientPeer {
    static final String USER = "rehearsal";
    static final String HOST = "/";
    /** Its delays and retries are due by then. */
    static final long TIMERS_MILLIS = 1000;

    private static final int CHANNEL = 1;
    private static final int TRANSACTIONAL_CHANNEL = 2;
    private static final String QUEUE = "orders";
    private static final String REPLIES = "replies";
    private static final List<String> EXCHANGES = List.of("amq.direct", "amq.fanout", "amq.topic");
    private static final FieldValue SOON = FieldValue.of(TIMERS_MILLIS / 2);
    private static final FieldValue LATE = FieldValue.of(TIMERS_MILLIS * 60);

    /** All that it has been told. */
    final List<Event> events = new ArrayList<>();

    private final ConnectionLayer layer;
    private final ArrayDeque<Long> unacked = new ArrayDeque<>();
    private int publishedCount;

    RehearsalClient(ConnectionLayer layer) {
        this.layer = layer;
    }

    void connect() {
        submit(
                0,
                new Request.FindUser(USER),
                new Request.Connect(USER, HOST, true, ConnectionOrigin.inProcess("", USER), false));
        FieldTable features = FieldTable.EMPTY
                .with("x-dedup-window", LATE)
                .with("x-message-ttl", LATE)
                .with("x-delayed-retry-min", SOON)
                .with("x-dead-letter-exchange", "")
                .with("x-dead-letter-routing-key", REPLIES);
        submit(
                CHANNEL,
                new Request.OpenChannel(),
                new Request.SelectConfirms(),
                new Request.SetPrefetch(8, false),
                new Request.DeclareQueue(new QueueDeclaration(QUEUE, true, false, false, features)),
                new Request.DeclareQueue(new QueueDeclaration(REPLIES, false, true, false, FieldTable.EMPTY)),
                new Request.Consume(QUEUE, "", false, false, FieldTable.EMPTY));
        for (String exchange : EXCHANGES) {
            submit(
                    CHANNEL,
                    new Request.Bind(new Binding(exchange, BindingDestination.queue(QUEUE), QUEUE, FieldTable.EMPTY)));
        }
        submit(TRANSACTIONAL_CHANNEL, new Request.OpenChannel(), new Request.SelectTransactions());
    }

    /** Leaves a transaction open. */
    void publish() {
        for (String exchange : EXCHANGES) {
            submit(
                    CHANNEL,
                    publishTo(exchange, FieldTable.EMPTY),
                    publishTo(exchange, FieldTable.EMPTY.with(Message.ORDER_KEY, "key")),
                    publishTo(exchange, FieldTable.EMPTY.with(Delay.IN, SOON)));
        }
        submit(CHANNEL, new Request.Get(REPLIES, true), new Request.InspectQueue(QUEUE));
        submit(TRANSACTIONAL_CHANNEL, new Request.Commit(), publishTo("", FieldTable.EMPTY));
    }

    /** Settles its deliveries, in each of the ways in turn. */
    void settle() {
        Request.AckType[] types = Request.AckType.values();
        for (int i = 0; !unacked.isEmpty(); i++) {
            submit(CHANNEL, new Request.Settle(unacked.removeFirst(), false, types[i % types.length]));
        }
    }

    @Override
    public void send(List<Output> outputs) {
        for (Output output : outputs) {
            events.add(output.event());
            if (output.event() instanceof Event.Delivered delivered) {
                unacked.addLast(delivered.deliveryTag());
            }
        }
    }

    @Override
    public boolean hasRoom() {
        return true;
    }

    @Override
    public void reserve(Message message) {}

    private Request publishTo(String exchange, FieldTable headers) {
        MessageProperties properties = MessageProperties.NONE
                .with(MessageProperty.MESSAGE_ID, Integer.toString(publishedCount++))
                .withHeaders(headers);
        return new Request.Publish(Message.of(exchange, QUEUE, properties, new byte[1]), true);
    }

    private void submit(int channel, Request... requests) {
        List<Command> commands = Stream.of(requests)
                .map(request -> new Command(channel, 0, true, request))
                .toList();
        layer.submit(List.of(new Submission(this, commands, () -> {})));
    }
}
