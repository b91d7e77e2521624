package dev.waypost.cluster.peer;

import static dev.waypost.cluster.fixture.TestCluster.TIMEOUT;
import static dev.waypost.cluster.fixture.TestCluster.eventually;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.broker.cluster.NodeAddress;
import dev.waypost.cluster.fixture.TestPeer;
import dev.waypost.store.codec.Encoder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PeerLinkTest {
    private final BlockingQueue<PeerLink> accepted = new LinkedBlockingQueue<>();
    private TestPeer a;
    private TestPeer b;
    private PeerLink sending;
    private PeerLink receiving;

    private static final class Inbox implements PeerLink.Receiver {
        final List<byte[]> frames = new CopyOnWriteArrayList<>();
        final CompletableFuture<Integer> framesAtClose = new CompletableFuture<>();

        @Override
        public void onFrame(byte[] frame) {
            frames.add(frame);
        }

        @Override
        public void onClosed(IOException cause) {
            framesAtClose.complete(frames.size());
        }
    }

    @BeforeAll
    void listen() throws IOException {
        Map<String, NodeAddress> peers = Map.of("a", TestPeer.freeAddress(), "b", TestPeer.freeAddress());
        a = new TestPeer("a", peers, TestPeer.SECRET);
        b = new TestPeer("b", peers, TestPeer.SECRET);
        b.connector.serve(LinkPurpose.COPY, call -> {
            accepted.add(call.link());
            call.answer(new Encoder());
        });
    }

    @BeforeEach
    void connect() {
        sending = eventually()
                .until(
                        () -> {
                            accepted.clear();
                            return a.connector.call("b", LinkPurpose.COPY).link();
                        },
                        Objects::nonNull);
        receiving = accepted.remove();
    }

    @AfterAll
    void close() {
        a.close();
        b.close();
    }

    @Test
    void aReceiverGetsEveryFrameWholeAndInOrderAndThenTheClose() throws Exception {
        Random random = new Random(1);
        List<byte[]> sent = IntStream.of(0, 1, 16_380, 16_384, 0, 300_000, 3, 0)
                .mapToObj(byte[]::new)
                .toList();
        sent.forEach(random::nextBytes);
        Inbox inbox = new Inbox();

        for (byte[] frame : sent) {
            int half = frame.length / 2;
            sending.send(List.of(ByteBuffer.wrap(frame, 0, half), ByteBuffer.wrap(frame, half, frame.length - half)));
        }
        sending.whenSent(sending::close);
        receiving.receiveWith(inbox);

        assertThat(inbox.framesAtClose.get(TIMEOUT.toSeconds(), SECONDS)).isEqualTo(sent.size());
        assertThat(inbox.frames).containsExactlyElementsOf(sent);
    }

    @Test
    void aPausedReceiverGetsNothingAndLeavesTheBacklogWithTheSender() throws Exception {
        byte[] frame = new byte[1 << 20];
        Inbox inbox = new Inbox();
        receiving.pause();
        receiving.receiveWith(inbox);

        // More than the sockets' buffers hold.
        IntStream.range(0, 24).forEach(i -> sending.send(frame));
        eventually().until(() -> sending.backlogBytes() < 24 << 20);
        assertThat(sending.backlogBytes()).isPositive();
        assertThat(inbox.frames).isEmpty();
        receiving.resume();

        eventually().until(() -> inbox.frames.size() == 24 && sending.backlogBytes() == 0);
    }

    @Test
    void framesOfSeveralSendersDoNotMix() {
        Inbox inbox = new Inbox();
        receiving.receiveWith(inbox);

        IntStream.range(0, 1000).parallel().forEach(i -> sending.send(new byte[i]));

        eventually().until(() -> inbox.frames.size() == 1000);
        assertThat(inbox.frames.stream()
                        .mapToInt(frame -> frame.length)
                        .sorted()
                        .toArray())
                .isEqualTo(IntStream.range(0, 1000).toArray());
    }

    @Test
    void aFrameOverTheLimitIsRefusedToItsSender() {
        assertThatThrownBy(() -> sending.send(new byte[PeerLink.MAX_FRAME_BYTES], new byte[1]))
                .hasMessage("a frame of 8388609 bytes is over 8388608");
    }
}
