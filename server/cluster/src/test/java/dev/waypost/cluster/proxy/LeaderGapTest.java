package dev.waypost.cluster.proxy;

import static dev.waypost.cluster.fixture.TestCluster.TIMEOUT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.waypost.cluster.peer.NodeNetwork;
import dev.waypost.engine.api.budget.ClientBudgets;
import dev.waypost.engine.api.budget.FileDescriptorBudget;
import dev.waypost.engine.api.budget.WorkMemory;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A node has won the election, and the test opens its broker's ports. */
class LeaderGapTest {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    @AutoClose
    private final NodeNetwork network = new NodeNetwork("gap");

    @AutoClose
    private ServerSocket broker;

    private final Map<ClientPort, InetSocketAddress> opened = new ConcurrentHashMap<>();
    private final Semaphore portLookups = new Semaphore(0);
    private final ClientBudgets budgets = new ClientBudgets(new WorkMemory(1 << 20), new FileDescriptorBudget(20));
    private final ClientProxy proxy = new ClientProxy(
            "a",
            TIMEOUT,
            budgets,
            network,
            null,
            null,
            new LocalConnector(
                    port -> {
                        portLookups.release();
                        return opened.get(port);
                    },
                    budgets),
            () -> new PeerReachability(List.of(), List.of()));
    private InetSocketAddress http;

    @BeforeEach
    void lead() throws IOException {
        broker = new ServerSocket(0, 0, LOOPBACK);
        broker.setSoTimeout((int) TIMEOUT.toMillis());
        proxy.listen(ClientPort.AMQP, new InetSocketAddress(LOOPBACK, 0), null);
        http = proxy.listen(ClientPort.HTTP, new InetSocketAddress(LOOPBACK, 0), null);
        proxy.forwardTo("a");
    }

    @Test
    void theNodeIsReadyOnlyOnceEveryPortIsServed() {
        open(ClientPort.AMQP);
        assertThat(proxy.probeLeader()).failsWithin(TIMEOUT);

        open(ClientPort.HTTP);
        assertThat(proxy.probeLeader()).succeedsWithin(TIMEOUT);
    }

    @Test
    void aRequestWaitsForTheBroker() throws Exception {
        try (Socket client = get("/api/queues")) {
            portLookups.acquire(2);
            open(ClientPort.HTTP);

            try (Socket forwarded = broker.accept()) {
                assertThat(firstLine(forwarded)).isEqualTo("GET /api/queues HTTP/1.1");
                forwarded.getOutputStream().write("HTTP/1.1 204\r\n".getBytes(UTF_8));
                assertThat(firstLine(client)).isEqualTo("HTTP/1.1 204");
            }
        }
    }

    @Test
    void theNodeAnswersHealthProbesItself() throws IOException {
        try (Socket live = get("/health/live");
                Socket ready = get("/health/ready")) {
            assertThat(firstLine(live)).contains(" 200 ");
            assertThat(firstLine(ready)).contains(" 503 ");
        }
        assertThat(portLookups.availablePermits())
                .as("tries, where waiting makes 200 each")
                .isLessThan(200);
    }

    @Test
    void aSilentSocketGivesWayToANewcomer() throws IOException {
        try (Socket silent = new Socket(LOOPBACK, http.getPort())) {
            await().until(() -> budgets.descriptors().openCount() == 2);
            budgets.descriptors().take(17, () -> {}).useToForward();

            try (Socket newcomer = get("/health/live")) {
                assertThat(firstLine(newcomer)).contains(" 200 ");
                assertThat(firstLine(silent)).isNull();
            }
        }
    }

    @Test
    void whatTheBrokerDoesNotReadIsCountedAndHoldsTheClientBack() throws Exception {
        open(ClientPort.HTTP);
        try (Socket client = get("/");
                Socket forwarded = broker.accept()) {
            byte[] flood = new byte[32 << 20];
            Future<?> written = network.blockingPool().submit(() -> {
                client.getOutputStream().write(flood);
                return null;
            });

            await().until(() -> budgets.memory().usedBytes() > 10_000);
            assertThat(forwarded.getInputStream().readNBytes(flood.length)).hasSameSizeAs(flood);
            assertThat(written).succeedsWithin(TIMEOUT);
            assertThat(budgets.memory().closedCount()).isZero();
        }
        await().until(() -> budgets.memory().usedBytes() == 0);
    }

    private void open(ClientPort port) {
        opened.put(port, (InetSocketAddress) broker.getLocalSocketAddress());
    }

    private Socket get(String path) throws IOException {
        Socket socket = new Socket(LOOPBACK, http.getPort());
        socket.getOutputStream().write(("GET " + path + " HTTP/1.1\r\nHost: a\r\n\r\n").getBytes(UTF_8));
        return socket;
    }

    private static String firstLine(Socket socket) throws IOException {
        return new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine();
    }
}
