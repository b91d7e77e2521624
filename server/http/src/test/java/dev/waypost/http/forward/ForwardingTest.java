package dev.waypost.http.forward;

import static dev.waypost.http.route.AccessLevel.ANYONE;
import static dev.waypost.http.route.AccessLevel.USER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.waypost.engine.api.budget.ClientBudgets;
import dev.waypost.engine.api.budget.FileDescriptorBudget;
import dev.waypost.engine.api.budget.MemoryAccount;
import dev.waypost.engine.api.budget.WorkMemory;
import dev.waypost.http.fixture.TestApiClient;
import dev.waypost.http.fixture.TestApiClient.Response;
import dev.waypost.http.json.Json;
import dev.waypost.http.route.ApiCall;
import dev.waypost.http.route.Caller;
import dev.waypost.http.route.HttpError;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Reply;
import dev.waypost.http.server.Authorizer;
import dev.waypost.http.server.LocalRunner;
import dev.waypost.http.server.WebLimits;
import dev.waypost.http.server.WebServer;
import dev.waypost.http.server.WebThreads;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A follower's server in front of a leader's routes, which the test answers by hand. */
class ForwardingTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final byte[] LARGE = new byte[3_000_001];

    @AutoClose
    private final WebThreads threads = new WebThreads("test");

    private final InMemoryRpc cluster = new InMemoryRpc();
    private final WorkMemory followerMemory = new WorkMemory(64 << 20);
    private final WorkMemory leaderMemory = new WorkMemory(32 << 20);
    private final BlockingQueue<Held> held = new LinkedBlockingQueue<>();
    private final CompletableFuture<IOException> streamFailure = new CompletableFuture<>();
    private TestApiClient api;

    private record Held(ApiCall call, CompletableFuture<Reply> reply) {}

    @BeforeEach
    void start() throws IOException {
        new Random(1).nextBytes(LARGE);
        List<HttpRoute> routes = List.of(
                HttpRoute.get("/held", USER, "").to(this::hold),
                HttpRoute.put("/held", USER, "").rawBody("").to(this::hold),
                HttpRoute.post("/held/{name}", USER, "")
                        .rawBody("")
                        .with(HttpRoute.Trait.LENIENT)
                        .to(this::hold),
                HttpRoute.get("/probe", ANYONE, "").with(HttpRoute.Trait.PROBE).to(this::hold),
                HttpRoute.get("/own", USER, "")
                        .with(HttpRoute.Trait.ON_NODE)
                        .precheck(call -> completedFuture(
                                Json.object().put("checked", call.caller().name())))
                        .to(call -> completedFuture(Reply.json(call.findings()))));
        Authorizer logins = (route, call) -> call.headers().containsKey("login")
                ? completedFuture(new Caller(call.headers().get("login"), List.of("tag"), Set.of("v")))
                : failedFuture(HttpError.refused("nobody is logged in"));
        var leader = new ForwardedRequest.Server(
                routes.stream().collect(Collectors.toMap(HttpRoute::toString, route -> route)),
                new LocalRunner(logins, threads.workers()),
                leaderMemory,
                threads.newReplyStreams(WebLimits.DEFAULT),
                threads.vertx());
        cluster.serve(ForwardingCodec.SERVICE, () -> new ForwardedRequest(leader));

        threads.acceptWithin(new ClientBudgets(followerMemory, new FileDescriptorBudget(100)));
        var follower =
                new ForwardingRunner(cluster, null, new LocalRunner(Authorizer.NO_LOGIN, threads.workers()), threads);
        int port = new WebServer(threads, WebLimits.DEFAULT, follower, threads.newReplyStreams(WebLimits.DEFAULT))
                .listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), null, routes)
                .getPort();
        api = TestApiClient.at(URI.create("http://127.0.0.1:" + port)).with("Login", "ann");
    }

    @AfterEach
    void nothingIsLeftOnEitherNode() {
        await().atMost(TIMEOUT)
                .pollDelay(Duration.ZERO)
                .until(() -> cluster.openStreams() == 0
                        && leaderMemory.usedBytes() == 0
                        && followerMemory.usedBytes() < 50_000);
    }

    @Test
    void theLeaderGetsTheWholeRequestAndTheClientTheWholeReply() throws Exception {
        CompletableFuture<Response> answer = api.sendAsync("POST", "/held/a%2Fb?limit=7", LARGE);

        Held request = held.take();
        assertThat(request.call.path("name")).isEqualTo("a/b");
        assertThat(request.call.query().raw()).hasToString("{\"limit\":\"7\"}");
        assertThat(request.call.caller()).isEqualTo(new Caller("ann", List.of("tag"), Set.of("v")));
        assertThat(leaderMemory.usedBytes()).isGreaterThan(LARGE.length);
        request.reply.complete(Reply.bytes("x/y", request.call.body()).withStatus(202));

        assertThat(answer.join().status()).isEqualTo(202);
        assertThat(answer.join().header("Content-Type")).isEqualTo("x/y");
        assertThat(Arrays.mismatch(answer.join().bytes(), LARGE)).isNegative();
    }

    @Test
    void theLeaderChecksTheLoginAlsoForARouteOfTheNode() {
        assertThat(api.get("/own").json()).hasToString("{\"checked\":\"ann\"}");

        Response refused = TestApiClient.at(api.base()).get("/own");
        assertThat(refused.reason(401)).isEqualTo("nobody is logged in");
        assertThat(refused.header("WWW-Authenticate")).startsWith("Basic");
    }

    @Test
    void aBodyWaitsForTheLeadersMemoryOrIsRefusedForIt() throws Exception {
        assertThat(api.put("/held", new byte[15 << 20]).reason(413)).contains("max-work-memory " + (32 << 20));

        CompletableFuture<Response> answer;
        try (MemoryAccount others = leaderMemory.openUnclosable()) {
            others.add(20 << 20);
            answer = api.sendAsync("PUT", "/held", LARGE);
            cluster.openAttempts.acquire(4);
            api.get("/own").ok();
            assertThat(held).isEmpty();
        }
        held.take().reply.complete(Reply.NO_CONTENT);

        answer.join().ok();
    }

    @Test
    void theLargeReplyToAWriteNeedsLittleOfTheFollowersMemory() throws Exception {
        CompletableFuture<Response> answer = api.sendAsync("POST", "/held/x", "");
        Held request = held.take();

        try (MemoryAccount others = followerMemory.openUnclosable()) {
            others.add(followerMemory.limitBytes() - LARGE.length / 2);
            request.reply.complete(Reply.bytes("x/y", LARGE));

            assertThat(Arrays.mismatch(answer.join().ok().bytes(), LARGE)).isNegative();
        }
    }

    @ParameterizedTest
    @CsvSource({"GET,/held,503", "POST,/held/x,502"})
    void onlyAReadIsToBeRepeatedIfItsReplyHasNoMemory(String method, String path, int expected) throws Exception {
        CompletableFuture<Response> answer = api.sendAsync(method, path, "");

        held.take().reply.complete(Reply.bytes("x/y", new byte[33 << 20]));

        assertThat(answer.join().reason(expected)).contains("max-work-memory");
    }

    @Test
    void aStreamArrivesWholeOrVisiblyBroken() throws Exception {
        CompletableFuture<Response> whole = api.sendAsync("GET", "/held", "");
        held.take().reply.complete(Reply.stream("x/y", out -> out.write(LARGE)));
        assertThat(Arrays.mismatch(whole.join().ok().bytes(), LARGE)).isNegative();

        CompletableFuture<Response> broken = api.sendAsync("GET", "/held", "");
        held.take().reply.complete(Reply.stream("x/y", out -> {
            out.write(LARGE);
            cluster.breakLink();
        }));
        assertThatThrownBy(broken::join).hasCauseInstanceOf(IOException.class);
    }

    @Test
    void theLeaderLearnsThatTheClientHasGone() throws Exception {
        Socket waiting = rawGet();
        ApiCall call = held.take().call;
        assertThat(call.disconnected()).isNotDone();
        waiting.close();
        assertThat(call.disconnected()).succeedsWithin(TIMEOUT);

        try (Socket downloading = rawGet()) {
            held.take().reply.complete(Reply.stream("x/y", this::writeForEver));
            assertThat(downloading.getInputStream().read()).isEqualTo('H');
        }
        assertThat(streamFailure).succeedsWithin(TIMEOUT);
    }

    @Test
    void aWriteWaitsForAnElectionAndAProbeDoesNot() throws Exception {
        cluster.leader = null;
        CompletableFuture<Response> write = api.sendAsync("POST", "/held/x", "");
        cluster.openAttempts.acquire(2);

        assertThat(api.get("/probe").text())
                .contains(
                        "\"error\":\"no_leader\"",
                        "Node a cannot reach b",
                        "\"reachable\":[\"c\"]",
                        "\"status\":\"failed\"");

        cluster.leader = "c";
        held.take().reply.complete(Reply.NO_CONTENT);
        write.join().ok();
    }

    @ParameterizedTest
    @CsvSource({"GET,200,200", "GET,404,404", "PUT,201,201", "PUT,412,502"})
    void anIdempotentRequestGoesToTheNextLeader(String method, int ofNextLeader, int expected) throws Exception {
        CompletableFuture<Response> answer = api.sendAsync(method, "/held", "body");
        String id = held.take().call.id();

        cluster.breakLink();

        Held again = held.take();
        assertThat(again.call.id()).isEqualTo(id);
        assertThat(again.call.body()).asString(UTF_8).isEqualTo("body");
        again.reply.complete(Reply.CREATED.withStatus(ofNextLeader));
        assertThat(answer.join().status()).isEqualTo(expected);
    }

    @Test
    void anyOtherIsNotRepeatedAndItsOutcomeIsUnknown() throws Exception {
        CompletableFuture<Response> answer = api.sendAsync("POST", "/held/x", "");
        held.take();

        cluster.breakLink();

        assertThat(answer.join().reason(502)).contains("may or may not have been done");
        assertThat(held).isEmpty();
    }

    private CompletableFuture<Reply> hold(ApiCall call) {
        Held request = new Held(call, new CompletableFuture<>());
        var unused = call.disconnected().thenRun(() -> request.reply.complete(Reply.NO_CONTENT));
        held.add(request);
        return request.reply;
    }

    private void writeForEver(OutputStream out) throws IOException {
        try {
            while (true) {
                out.write(LARGE);
            }
        } catch (IOException failure) {
            streamFailure.complete(failure);
            throw failure;
        }
    }

    private Socket rawGet() throws IOException {
        Socket socket = new Socket(api.base().getHost(), api.base().getPort());
        socket.getOutputStream().write("GET /held HTTP/1.1\r\nHost: h\r\nLogin: ann\r\n\r\n".getBytes(UTF_8));
        return socket;
    }
}
