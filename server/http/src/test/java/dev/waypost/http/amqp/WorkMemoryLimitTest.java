package dev.waypost.http.amqp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ShutdownSignalException;
import com.rabbitmq.client.impl.AMQConnection;
import com.rabbitmq.client.impl.AMQImpl;
import com.rabbitmq.client.impl.Frame;
import dev.waypost.http.fixture.HttpTestBroker;
import java.io.Closeable;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Seeded clients take work memory in every way and give none back, over AMQP and HTTP together. */
class WorkMemoryLimitTest {
    private static final int LIMIT_BYTES = 32 << 20;
    private static final int LARGE_BYTES = 7 << 20;
    private static final String GET = "{\"count\": 1, \"ackmode\": \"ack_requeue_true\", \"encoding\": \"base64\"}";

    @RegisterExtension
    final HttpTestBroker broker = new HttpTestBroker();

    private final List<Closeable> sockets = new CopyOnWriteArrayList<>();

    private interface MemoryHog {
        void run(int amount) throws IOException, TimeoutException;
    }

    @Test
    void greedyClientsStayWithinTheBudgetAndLeaveNothingCounted() throws Exception {
        broker.settings().maxWorkMemory(LIMIT_BYTES).virtualHost("other");
        fill("large", 8, LARGE_BYTES);
        fill("small", 2000, 10);
        Channel bystander =
                broker.connect(factory -> factory.setVirtualHost("other")).createChannel();
        String queue = bystander.queueDeclare().getQueue();
        List<MemoryHog> kinds = List.of(this::stallInMessages, this::neverAck, this::ignoreAnswer, this::stallInUpload);
        Random random = new Random(12);
        List<Thread> clients = new ArrayList<>();

        for (int i = 0; i < 20; i++) {
            clients.add(start(kinds.get(random.nextInt(kinds.size())), 50 + random.nextInt(150)));
            bystander.basicPublish("", queue, null, new byte[100]);
            assertThat(bystander.basicGet(queue, true)).isNotNull();
        }
        await().until(() -> {
            // The total can pass the limit only for as long as it takes to close the largest client.
            await().until(() -> gauge("used_bytes") <= LIMIT_BYTES);
            return gauge("closed_clients_total") >= 2;
        });
        assertThat(bystander.queueDeclarePassive(queue).getMessageCount()).isZero();

        await().until(() -> {
            for (Closeable socket : sockets) {
                socket.close();
            }
            return clients.stream().noneMatch(Thread::isAlive) && gauge("used_bytes") < 1 << 20;
        });
    }

    @Test
    void aBodyThatFitsOnlyAloneGoesInAndOut() throws Exception {
        broker.settings().maxWorkMemory(LIMIT_BYTES);
        fill("large", 0, 0);

        broker.api()
                .post("/api/gateway/%2F/publish?routing_key=large", new byte[LARGE_BYTES])
                .ok();

        assertThat(broker.api()
                        .post("/api/queues/%2F/large/get", GET)
                        .json()
                        .at("/0/payload_bytes")
                        .asInt())
                .isEqualTo(LARGE_BYTES);
        await().until(() -> gauge("used_bytes") < 1 << 20);
    }

    @Test
    void aMessageThatCannotFitIsRefusedByNameAndStaysInItsQueue() throws Exception {
        broker.settings().maxWorkMemory(4 << 20);
        fill("large", 1, LARGE_BYTES);

        assertThat(broker.api()
                        .post("/api/queues/%2F/large/get", GET.replace("true", "false"))
                        .reason(503))
                .contains("max-work-memory");

        Channel channel = broker.channel();
        assertThat(await().until(() -> channel.basicGet("large", true), Objects::nonNull)
                        .getBody())
                .hasSize(LARGE_BYTES);
    }

    @Test
    void anImportCountsAsItsParsedTreeAndNotOnlyAsItsText() {
        broker.settings().maxWorkMemory(4 << 20);
        String path = "/api/definitions/%2F";
        String queue = "{\"name\":\"q\"}";
        IntFunction<String> file = count -> "{\"queues\":[" + (queue + ",").repeat(count) + queue + "]}";

        // Six times this text would fit.
        assertThat(broker.api().post(path, file.apply(30_000)).reason(413)).contains("max-work-memory");
        broker.api().get("/api/queues/%2F/q").reason(404);

        broker.api().post(path, file.apply(10_000)).ok();
        broker.api().get("/api/queues/%2F/q").ok();
        assertThat(gauge("used_bytes")).isLessThan(1 << 20);
    }

    private void stallInMessages(int count) throws IOException, TimeoutException {
        AMQConnection connection = connect();
        for (int i = 0; i < count; i++) {
            int channel = connection.createChannel().getChannelNumber();
            connection.writeFrame(new AMQImpl.Basic.Publish(0, "", "small", false, false).toFrame(channel));
            connection.writeFrame(new AMQP.BasicProperties().toFrame(channel, 120_000));
            connection.writeFrame(Frame.fromBodyFragment(channel, ByteBuffer.allocate(119_000), 0, 119_000));
        }
    }

    private void neverAck(int count) throws IOException, TimeoutException {
        Connection connection = connect();
        for (int i = 0; i < count; i++) {
            connection.createChannel().basicConsume("small", (tag, delivery) -> {}, tag -> {});
        }
    }

    private void ignoreAnswer(int unused) throws IOException {
        post("/api/queues/%2F/large/get", GET.length(), GET);
    }

    private void stallInUpload(int amount) throws IOException {
        post("/api/gateway/%2F/publish", amount * 10_000, "x");
    }

    private void post(String path, int length, String body) throws IOException {
        Socket socket = new Socket(
                broker.running().httpUri().getHost(), broker.running().httpUri().getPort());
        sockets.add(socket);
        String request = "POST %s HTTP/1.1\r\nHost: localhost\r\nAuthorization: %s\r\nContent-Length: %d\r\n\r\n%s";
        socket.getOutputStream()
                .write(request.formatted(path, broker.api().headers().get("Authorization"), length, body)
                        .getBytes(UTF_8));
    }

    private AMQConnection connect() throws IOException, TimeoutException {
        return (AMQConnection) broker.connect(factory -> factory.setSocketConfigurator(sockets::add));
    }

    private static Thread start(MemoryHog hog, int amount) {
        Thread thread = new Thread(() -> {
            try {
                hog.run(amount);
            } catch (IOException | TimeoutException | ShutdownSignalException closed) {
                // The broker or the test has closed the connection.
            }
        });
        thread.start();
        return thread;
    }

    private void fill(String queue, int count, int bodyBytes) throws Exception {
        Channel channel = broker.channel();
        channel.queueDeclare(queue, true, false, false, Map.of());
        for (int i = 0; i < count; i++) {
            channel.basicPublish("", queue, null, new byte[bodyBytes]);
        }
        channel.getConnection().close();
    }

    private double gauge(String name) {
        String series = "waypost_work_memory_" + name + " ";
        return broker.api()
                .get("/metrics")
                .ok()
                .text()
                .lines()
                .filter(line -> line.startsWith(series))
                .mapToDouble(line -> Double.parseDouble(line.substring(series.length())))
                .findFirst()
                .orElseThrow();
    }
}
