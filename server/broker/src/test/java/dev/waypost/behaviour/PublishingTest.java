package dev.waypost.behaviour;

import static dev.waypost.fixture.ChannelActions.declare;
import static dev.waypost.fixture.ChannelActions.drain;
import static dev.waypost.fixture.ChannelActions.properties;
import static dev.waypost.fixture.ChannelActions.randomBytes;
import static dev.waypost.fixture.ChannelActions.readyCount;
import static dev.waypost.fixture.ChannelActions.send;
import static dev.waypost.fixture.CloseReason.closeReasonOf;
import static dev.waypost.fixture.RawFrames.consume;
import static dev.waypost.fixture.RawFrames.header;
import static dev.waypost.fixture.RawFrames.publish;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Return;
import dev.waypost.fixture.RawClient;
import dev.waypost.fixture.TestBroker;
import dev.waypost.fixture.WireBytes;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PublishingTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker();

    private Channel channel;

    @BeforeEach
    void connect() throws Exception {
        channel = broker.channel();
    }

    @Test
    void onlyAMandatoryMessageIsReturned() throws Exception {
        List<Return> returns = new CopyOnWriteArrayList<>();
        channel.addReturnListener(returns::add);
        channel.confirmSelect();

        channel.basicPublish("amq.direct", "optional", false, null, null);
        channel.basicPublish(
                "amq.direct", "mandatory", true, properties().userId("guest").build(), null);

        assertThat(channel.waitForConfirms()).isTrue();
        assertThat(returns)
                .map(back -> back.getReplyCode() + " " + back.getReplyText() + " " + back.getRoutingKey())
                .containsExactly("312 NO_ROUTE mandatory");
    }

    @Test
    void aTransactionsPublishesAndAcksTakeEffectOnlyAtItsCommit() throws Exception {
        declare(channel, "q", Map.of());
        send(channel, "q", "input");
        channel.txSelect();
        channel.basicAck(channel.basicGet("q", false).getEnvelope().getDeliveryTag(), false);
        send(channel, "q", "rolled back");
        channel.txRollback();
        channel.basicAck(1, false);
        send(channel, "q", "output");
        assertThat(readyCount(channel, "q")).isZero();

        channel.txCommit();
        channel.close();

        assertThat(drain(broker.channel(), "q")).containsExactly("output");
    }

    @Test
    void aCommitThatAFullQueueRefusesChangesNothing() throws Exception {
        declare(channel, "in", Map.of());
        declare(channel, "full", Map.of("x-max-length", 0, "x-overflow", "reject-publish"));
        send(channel, "in", "input");
        channel.txSelect();
        channel.basicAck(channel.basicGet("in", false).getEnvelope().getDeliveryTag(), false);
        send(channel, "in", "sibling");
        send(channel, "full", "output");

        assertThat(closeReasonOf(channel, channel::txCommit).text())
                .startsWith("PRECONDITION_FAILED - partial tx completion");
        assertThat(drain(broker.channel(), "in")).containsExactly("input");
    }

    @Test
    void everyPropertyAndEveryFieldTypePassesByteForByte() throws Exception {
        declare(channel, "q", Map.of());
        WireBytes table = new WireBytes();
        Map.of("tbB", 1, "su", 2, "Iif", 4, "D", 5, "ldT", 8, "V", 0)
                .forEach((tags, size) -> tags.chars()
                        .forEach(tag -> table.shortText("f" + tag).octets(tag).raw(randomBytes(size))));
        table.shortText("text")
                .octets('S')
                .longText("ü")
                .shortText("bytes")
                .octets('x')
                .int32(2)
                .octets(0xFF, 0);
        WireBytes headers =
                new WireBytes().then(table).shortText("table").octets('F').sized(table);
        headers.shortText("array").octets('A').sized(new WireBytes().octets('V', 't', 1));
        WireBytes all = new WireBytes()
                .int16(0xFFFC)
                .shortText("text/plain")
                .shortText("gzip")
                .sized(headers)
                .octets(2, 7);
        all.shortText("correlation")
                .shortText("reply")
                .shortText("3600000")
                .shortText("id")
                .int64(1_700_000_000);
        all.shortText("type").shortText("guest").shortText("app").shortText("cluster");
        RawClient client = broker.raw().open();

        client.write(publish(1, "q").then(header(1, 0, all)).then(consume("q", true)))
                .skipTo(60, 60);

        assertThat(client.read().payload().position(12)).isEqualTo(ByteBuffer.wrap(all.toArray()));
    }
}
