package dev.waypost.cluster.connection;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.access.User;
import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.ConnectionOrigin;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Output;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.definition.BindingDestination;
import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.definition.ExchangeType;
import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.link.ToLeader;
import dev.waypost.engine.api.link.ToNode;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperties;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.harness.TestMessages;
import dev.waypost.store.segment.Extent;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LinkCodecTest {
    private static final int MAX_FRAME_BYTES = (256 << 10) + Message.MAX_PART_BYTES + 1024;
    private static final FieldTable TABLE = TestMessages.table("x-name", "value");
    private static final Message MESSAGE = TestMessages.message("exchange", "key", "body", TABLE);
    private static final Binding BINDING = new Binding("source", BindingDestination.queue("queue"), "key", TABLE);

    /** A request with several flags is listed with each of them set alone, so that a swap shows. */
    private static final List<Request> REQUESTS = List.of(
            new Request.FindUser("user"),
            new Request.Connect(
                    "user",
                    "host",
                    true,
                    new ConnectionOrigin("amqp", "peer", 1, "own", 2, true, "PLAIN", 3, TABLE),
                    false),
            new Request.Disconnect(true),
            new Request.Drained(),
            new Request.SplitBodySent(),
            new Request.OpenChannel(),
            new Request.CloseChannel(),
            new Request.Refuse(refusal()),
            new Request.Ping(),
            new Request.DeclareExchange(new ExchangeDeclaration("name", ExchangeType.TOPIC, true, false, false, TABLE)),
            new Request.DeclareExchange(
                    new ExchangeDeclaration("name", ExchangeType.DELAYED, false, true, false, TABLE)),
            new Request.InspectExchange("name"),
            new Request.DeleteExchange("name", true),
            new Request.DeclareQueue(new QueueDeclaration("name", true, false, false, TABLE)),
            new Request.DeclareQueue(new QueueDeclaration("name", false, true, false, TABLE)),
            new Request.InspectQueue("name"),
            new Request.DeleteQueue("name", true, false),
            new Request.PurgeQueue("name", 7),
            new Request.Bind(BINDING),
            new Request.Unbind(BINDING),
            new Request.BodyPart(ByteBuffer.wrap("a part".getBytes(UTF_8))),
            new Request.Publish(MESSAGE, true),
            new Request.SelectConfirms(),
            new Request.SetPrefetch(65_535, true),
            new Request.Consume("queue", "tag", true, false, TABLE),
            new Request.Cancel("tag"),
            new Request.Get("queue", true),
            new Request.Settle(7, true, Request.AckType.REJECT_REQUEUE),
            // A client may send any 64 bits as a tag.
            new Request.Settle(-1, false, Request.AckType.ACK),
            new Request.Recover(),
            new Request.SelectTransactions(),
            new Request.Commit(),
            new Request.Rollback());

    private static final List<Event> EVENTS = List.of(
            Event.DONE,
            new Event.Refused(refusal()),
            new Event.UserFound(User.guest(new SplittableRandom(0))),
            new Event.UserFound(null),
            new Event.QueueStatus("name", 1L << 40, 2),
            new Event.Removed(3),
            new Event.ConsumerTag("tag"),
            new Event.ConsumerCancelled("tag"),
            new Event.Confirmed(4, true),
            new Event.Nacked(5),
            new Event.Duplicate(),
            new Event.NothingToGet(),
            new Event.Delivered("tag", 6, true, MESSAGE, 7, 8),
            new Event.Got(9, true, 10, MESSAGE),
            new Event.Returned(MESSAGE));

    private final List<byte[]> frames = new ArrayList<>();
    private final LinkCodec codec = new LinkCodec(frames::add);

    @Test
    void everyKindOfRequestReachesTheLeaderUnchanged() {
        assertCoversEveryKind(REQUESTS, Request.class);
        List<Command> commands = REQUESTS.stream()
                .map(request -> new Command(1, 2, true, request))
                .toList();

        codec.writeToLeader(List.of(new ToLeader.Requests(3, 4, commands, 0)));

        List<Command> received = ((ToLeader.Requests) readToLeader().get(0)).commands();
        assertSameContent(received, commands);
        assertThat(namesOf(received.stream().map(Command::request))).isEqualTo(namesOf(REQUESTS.stream()));
    }

    @Test
    void everyKindOfEventReachesTheNodeUnchanged() {
        assertCoversEveryKind(EVENTS, Event.class);
        List<ToNode> sent = List.of(new ToNode.Outputs(
                1, 2, EVENTS.stream().map(event -> new Output(3, 4, event)).toList()));

        codec.writeToNode(sent);

        assertSameContent(readToNode(), sent);
        List<Output> received = ((ToNode.Outputs) readToNode().get(0)).outputs();
        assertThat(namesOf(received.stream().map(Output::event))).isEqualTo(namesOf(EVENTS.stream()));
    }

    @Test
    void everyKindOfMessageReachesTheLeaderUnchanged() {
        List<ToLeader> sent = List.of(
                new ToLeader.Attach(1, 2),
                new ToLeader.Requests(3, 4, List.of(new Command(5, 6, false, new Request.Ping())), 0),
                new ToLeader.Credit(7, 8),
                new ToLeader.Received(9),
                new ToLeader.ReadParts(10, List.of(new Extent(11, 12))),
                // The JVM's steady clock may be negative.
                new ToLeader.Renew(-13),
                new ToLeader.Leave());
        assertCoversEveryKind(sent, ToLeader.class);

        codec.writeToLeader(sent);

        assertThat(readToLeader())
                .usingRecursiveFieldByFieldElementComparatorIgnoringFields("sizeBytes")
                .isEqualTo(sent);
    }

    @Test
    void everyKindOfMessageReachesTheNodeUnchanged() {
        List<ToNode> sent = List.of(
                new ToNode.Attached(1),
                new ToNode.Outputs(2, 3, List.of()),
                new ToNode.Parts(4, List.of(new byte[] {5}, new byte[0])),
                new ToNode.Renewed(-6),
                new ToNode.Expired());
        assertCoversEveryKind(sent, ToNode.class);

        codec.writeToNode(sent);

        assertSameContent(readToNode(), sent);
    }

    @Test
    void requestsThatOutgrowAFrameGoOnInTheNext() {
        List<Command> commands = IntStream.range(0, 20)
                .mapToObj(i ->
                        new Command(1, i, false, new Request.BodyPart(ByteBuffer.allocate(Message.MAX_PART_BYTES - i))))
                .toList();

        codec.writeToLeader(List.of(new ToLeader.Requests(1, 100, commands, 0)));

        assertThat(frames).allMatch(frame -> frame.length <= MAX_FRAME_BYTES);
        List<Command> received = new ArrayList<>();
        for (ToLeader message : readToLeader()) {
            ToLeader.Requests requests = (ToLeader.Requests) message;
            assertThat(requests.earlierCount()).isEqualTo(100L + received.size());
            assertThat(requests.sizeBytes()).isGreaterThan(requests.commands().size() * Message.MAX_PART_BYTES);
            received.addAll(requests.commands());
        }
        assertThat(received).isEqualTo(commands);
    }

    @Test
    void outputsThatOutgrowAFrameGoOnInTheNext() {
        Message large = Message.of("", "queue", MessageProperties.NONE, new byte[Message.MAX_PART_BYTES]);
        ToNode group = new ToNode.Outputs(1, 2, List.of(new Output(1, 0, new Event.Returned(large))));

        codec.writeToNode(Collections.nCopies(20, group));

        assertThat(frames).allMatch(frame -> frame.length <= MAX_FRAME_BYTES);
        assertThat(readToNode()).hasSize(20);
    }

    private static Refusal refusal() {
        return Refusal.preconditionFailed("for programs", "for people");
    }

    private List<ToLeader> readToLeader() {
        return frames.stream()
                .flatMap(frame -> LinkCodec.readToLeader(frame).stream())
                .toList();
    }

    private List<ToNode> readToNode() {
        return frames.stream()
                .flatMap(frame -> LinkCodec.readToNode(frame, UnaryOperator.identity()).stream())
                .toList();
    }

    private static void assertCoversEveryKind(List<?> samples, Class<?> sealedType) {
        assertThat(namesOf(samples.stream()))
                .as("a new kind needs a codec, and a sample here")
                .hasSameElementsAs(kindsOf(sealedType).map(Class::getSimpleName).toList());
    }

    /** Records without fields differ only by these. */
    private static List<String> namesOf(Stream<?> samples) {
        return samples.map(sample -> sample.getClass().getSimpleName()).toList();
    }

    /** What routers and shards tell each other stays in one process. */
    private static Stream<Class<?>> kindsOf(Class<?> type) {
        return type.isSealed()
                ? Stream.of(type.getPermittedSubclasses())
                        .filter(kind -> kind != Request.Internal.class && kind != Event.Internal.class)
                        .flatMap(LinkCodecTest::kindsOf)
                : Stream.of(type);
    }

    private static void assertSameContent(List<?> received, List<?> sent) {
        assertThat(received)
                .usingRecursiveComparison()
                .withEqualsForType((one, other) -> Arrays.equals(one.stored(), other.stored()), Message.class)
                .withEqualsForType(FieldTable::equals, FieldTable.class)
                .withEqualsForType(ByteBuffer::equals, ByteBuffer.class)
                .withEqualsForType(
                        (one, other) -> one.replyText().equals(other.replyText())
                                && one.plainText().equals(other.plainText()),
                        Refusal.class)
                .withEqualsForType(
                        (one, other) -> one.name().equals(other.name())
                                && one.tags().equals(other.tags())
                                && one.hasPasswordOf(other),
                        User.class)
                .isEqualTo(sent);
    }
}
