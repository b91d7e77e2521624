package dev.waypost.cluster.connection;

import static dev.waypost.cluster.fixture.TestCluster.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.MessageProperties;
import dev.waypost.cluster.fixture.SharedCluster;
import dev.waypost.cluster.fixture.TestNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Real clients that never reconnect, on real nodes whose leader changes. */
@Timeout(120)
class ClientContinuityTest extends SharedCluster {
    private static final String REPLY_TO = "amq.rabbitmq.reply-to";

    @Test
    void clientsOfEveryNodeKeepEverythingThroughAHandOver() throws Exception {
        List<BusyClient> clients = new ArrayList<>();
        for (TestNode node : cluster.nodes()) {
            clients.add(new BusyClient(node));
        }

        cluster.makeLeader(cluster.follower());

        for (BusyClient client : clients) {
            client.expectUndisturbed();
        }
    }

    @Test
    void aFollowersClientKeepsEverythingWhenTheLeaderStops() throws Exception {
        BusyClient client = new BusyClient(cluster.follower());

        cluster.leader().stop();

        client.expectUndisturbed();
    }

    @Test
    void theDeliveriesOfANodeThatStopsComeBackAsNoFailure() throws Exception {
        TestNode stopping = cluster.follower();
        Channel staying = cluster.leader().channel();
        staying.queueDeclare("returned", true, false, false, Map.of("x-queue-type", "quorum"));
        send(staying, "returned", "held");
        staying.waitForConfirmsOrDie();
        Channel holder = stopping.channel();
        holder.queueDeclare("of-the-stopped", false, true, false, Map.of());
        assertThat(holder.basicGet("returned", false)).isNotNull();
        BlockingQueue<Delivery> again = consume(staying, "returned", false);

        stopping.stop();

        Delivery delivery = again.take();
        assertThat(delivery.getEnvelope().isRedeliver()).isTrue();
        assertThat(delivery.getProperties().getHeaders()).isNull();
        staying.queueDeclare("of-the-stopped", false, true, false, Map.of());
    }

    @Test
    void aTransientQueueOutlivesALeaderButNotAStopOfAllNodes() throws Exception {
        cluster.leader().channel().queueDeclare("transient", false, false, false, Map.of());

        cluster.makeLeader(cluster.follower());
        cluster.leader().api().get("/api/queues/%2F/transient").ok();

        cluster.stopAll();
        assertThat(cluster.startAll().api().get("/api/queues/%2F/transient").status())
                .isEqualTo(404);
    }

    private static void send(Channel channel, String queue, String text) throws IOException {
        channel.basicPublish("", queue, MessageProperties.MINIMAL_PERSISTENT_BASIC, text.getBytes(UTF_8));
    }

    private static BlockingQueue<Delivery> consume(Channel channel, String queue, boolean autoAck) throws IOException {
        BlockingQueue<Delivery> received = new LinkedBlockingQueue<>();
        channel.basicConsume(queue, autoAck, (tag, delivery) -> received.add(delivery), tag -> {});
        return received;
    }

    private static String textOf(Delivery delivery) {
        return new String(delivery.getBody(), UTF_8);
    }

    /** Is in the middle of everything: a stream of publishes, an unacked delivery, a transaction and a request. */
    private static final class BusyClient {
        private final Channel streaming;
        private final Channel holding;
        private final Channel transactional;
        private final String exclusive;
        private final BlockingQueue<Delivery> streamed;
        private final BlockingQueue<Delivery> held;
        private final BlockingQueue<Delivery> replies;
        private final Delivery request;
        private final FutureTask<Integer> publishing;
        private volatile boolean isOver;

        BusyClient(TestNode node) throws Exception {
            streaming = node.channel();
            holding = streaming.getConnection().createChannel();
            transactional = streaming.getConnection().createChannel();
            String stream =
                    streaming.queueDeclare("", true, false, true, Map.of()).getQueue();
            streamed = consume(streaming, stream, true);
            exclusive = holding.queueDeclare().getQueue();
            holding.basicQos(1);
            held = consume(holding, exclusive, false);
            replies = consume(holding, REPLY_TO, true);
            holding.basicPublish(
                    "",
                    exclusive,
                    new AMQP.BasicProperties.Builder().replyTo(REPLY_TO).build(),
                    new byte[0]);
            request = held.take();
            transactional.txSelect();
            send(transactional, exclusive, "in the transaction");
            transactional.queueDeclarePassive(exclusive);
            publishing = new FutureTask<>(() -> publishUntilOver(stream));
            new Thread(publishing).start();
            eventually().until(() -> !streamed.isEmpty());
        }

        void expectUndisturbed() throws Exception {
            send(transactional, request.getProperties().getReplyTo(), "the reply");
            transactional.txCommit();
            assertThat(textOf(replies.take())).isEqualTo("the reply");
            assertThat(holding.messageCount(exclusive))
                    .as("held back by the prefetch")
                    .isOne();
            holding.basicAck(request.getEnvelope().getDeliveryTag(), false);
            Delivery next = held.take();
            assertThat(textOf(next)).isEqualTo("in the transaction");
            assertThat(next.getEnvelope().getDeliveryTag()).isEqualTo(3);

            isOver = true;
            int count = publishing.get();
            for (int number = 0; number < count; number++) {
                assertThat(textOf(streamed.take())).isEqualTo(String.valueOf(number));
            }
            streaming.getConnection().close();
            assertThat(streamed).isEmpty();
        }

        private int publishUntilOver(String queue) throws Exception {
            int count = 0;
            while (!isOver) {
                for (int i = 0; i < 10; i++) {
                    send(streaming, queue, String.valueOf(count++));
                }
                streaming.waitForConfirmsOrDie();
            }
            return count;
        }
    }
}
