package dev.waypost.input;

import static dev.waypost.fixture.ChannelActions.declare;
import static dev.waypost.fixture.ChannelActions.readyCount;
import static dev.waypost.fixture.ChannelActions.send;
import static dev.waypost.fixture.RawFrames.body;
import static dev.waypost.fixture.RawFrames.closeChannel;
import static dev.waypost.fixture.RawFrames.consume;
import static dev.waypost.fixture.RawFrames.declareQueue;
import static dev.waypost.fixture.RawFrames.header;
import static dev.waypost.fixture.RawFrames.method;
import static dev.waypost.fixture.RawFrames.publish;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import dev.waypost.fixture.RawClient;
import dev.waypost.fixture.RawFrames;
import dev.waypost.fixture.TestBroker;
import dev.waypost.fixture.WireBytes;
import java.io.IOException;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Run longer with {@code -Dfuzz.rounds}, and differently with {@code -Dfuzz.seed}. */
class MutatedFramesTest {
    private static final long SEED = Long.getLong("fuzz.seed", 1);
    private static final int ROUNDS = Integer.getInteger("fuzz.rounds", 400);
    private static final int[] EDGE_BYTES = {0, 1, 2, 0x7F, 0x80, 0xFF, 'A', 'F', 'S', 'V', 'D', 'd', 'x', '-'};

    @RegisterExtension
    final TestBroker broker = new TestBroker();

    @Test
    void theBrokerSurvivesMutatedConversationsAndRecoversWhatTheyLeft() throws Exception {
        Channel bystander = broker.channel();
        declare(bystander, "bystander", Map.of());
        Random random = new Random(SEED);
        for (int round = 0; round < ROUNDS; round++) {
            try (RawClient client = broker.raw().open()) {
                converse(client, mutate(conversation("q" + round), random));
            }
            send(bystander, "bystander", "round " + round);
        }
        assertThat(readyCount(bystander, "bystander")).as("seed %d", SEED).isEqualTo(ROUNDS);

        broker.restart();

        assertThat(readyCount(broker.channel(), "bystander"))
                .as("seed %d", SEED)
                .isEqualTo(ROUNDS);
    }

    @Test
    void theUnchangedConversationIsValid() throws Exception {
        RawClient client = broker.raw().open();
        for (WireBytes frame : conversation("q")) {
            client.write(frame);
        }

        assertThat(client.skipTo(10, 51).channel()).isZero();
    }

    private static void converse(RawClient client, WireBytes frames) throws IOException {
        try {
            client.write(frames).stopWriting().readToEnd();
        } catch (SocketException reset) {
            // Frames that follow an early connection.close are left unread, which resets the socket.
        }
    }

    private static WireBytes mutate(List<WireBytes> frames, Random random) {
        for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
            int at = random.nextInt(frames.size());
            switch (random.nextInt(10)) {
                case 0 -> frames.remove(at);
                case 1 -> frames.add(at, frames.get(random.nextInt(frames.size())));
                case 2 -> Collections.swap(frames, at, random.nextInt(frames.size()));
                default -> frames.set(at, withOneByteChanged(frames.get(at).toArray(), random));
            }
        }
        return frames.stream().reduce(new WireBytes(), WireBytes::then);
    }

    /** Mostly spares the frame's envelope, so that the change reaches the engine. */
    private static WireBytes withOneByteChanged(byte[] frame, Random random) {
        int from = frame.length > 12 && random.nextInt(8) > 0 ? 11 : 0;
        int value = random.nextBoolean() ? random.nextInt(256) : EDGE_BYTES[random.nextInt(EDGE_BYTES.length)];
        frame[from + random.nextInt(frame.length - 1 - from)] = (byte) value;
        return new WireBytes().raw(frame);
    }

    private static List<WireBytes> conversation(String name) {
        WireBytes limits = new WireBytes().shortText("x-max-length").octets('I').int32(2);
        limits.shortText("x-max-priority")
                .octets('b', 3)
                .shortText("x-message-ttl")
                .octets('l')
                .int64(60_000);
        limits.shortText("x-dead-letter-exchange").octets('S').longText(name);
        WireBytes table = new WireBytes()
                .shortText("CC")
                .octets('A')
                .sized(new WireBytes().octets('S').longText(name));
        table.shortText("n")
                .octets('D', 1)
                .int32(5)
                .shortText("t")
                .octets('F')
                .sized(new WireBytes().octets(1, 'v', 'V'));
        WireBytes properties =
                new WireBytes().int16(0x3900).sized(table).octets(2, 1).shortText("9000");
        List<WireBytes> message = List.of(publish(1, name), header(1, 3, properties), body(1, 3));

        List<WireBytes> frames = new ArrayList<>();
        frames.add(method(1, 40, 10, named(name).shortText("headers").octets(2).int32(0)));
        frames.add(declareQueue(name, limits));
        frames.add(method(
                1, 50, 20, named(name).shortText(name).shortText("#").octets(0).sized(table)));
        frames.add(method(
                1,
                40,
                30,
                named(name).shortText("amq.topic").shortText("*.#").octets(0).int32(0)));
        Collections.nCopies(3, message).forEach(frames::addAll);
        frames.add(method(1, 60, 70, named(name).octets(0)));
        frames.add(method(1, 60, 90, new WireBytes().int64(1).octets(0)));
        frames.add(method(1, 60, 10, new WireBytes().int32(0).int16(1).octets(0)));
        frames.add(consume(name, false));
        frames.add(method(1, 90, 10, new WireBytes()));
        frames.addAll(message);
        frames.add(method(1, 60, 120, new WireBytes().int64(0).octets(3)));
        frames.add(method(1, 90, 20, new WireBytes()));
        frames.add(method(1, 60, 110, new WireBytes().octets(1)));
        frames.add(method(1, 50, 30, named(name).octets(0)));
        frames.add(method(1, 40, 20, named(name).octets(0)));
        frames.add(method(1, 50, 40, named(name).octets(0)));
        frames.add(closeChannel(1));
        frames.add(RawFrames.closeConnection());
        return frames;
    }

    private static WireBytes named(String name) {
        return new WireBytes().int16(0).shortText(name);
    }
}
