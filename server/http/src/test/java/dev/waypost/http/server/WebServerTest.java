package dev.waypost.http.server;

import static dev.waypost.http.route.AccessLevel.ANYONE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.waypost.engine.api.budget.ClientBudgets;
import dev.waypost.engine.api.budget.FileDescriptorBudget;
import dev.waypost.engine.api.budget.WorkMemory;
import dev.waypost.http.fixture.TestApiClient;
import dev.waypost.http.json.ApiField;
import dev.waypost.http.json.Json;
import dev.waypost.http.route.ApiCall;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Reply;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WebServerTest {
    private static final ApiField<Integer> LIMIT =
            ApiField.integer("limit", 1, 500, "How many").orElse(50);
    private static final ApiField<List<String>> NAMES =
            ApiField.shortText("names", "Which").list(2).required();
    private static final WebLimits LIMITS = new WebLimits(1 << 20, Duration.ofSeconds(30), 1);

    private final WebThreads threads = new WebThreads("test");
    private final CompletableFuture<ApiCall> waiting = new CompletableFuture<>();
    private final CompletableFuture<IOException> streamFailure = new CompletableFuture<>();
    private final CompletableFuture<Reply> awaited = new CompletableFuture<>();
    private final List<ApiCall> pages = new CopyOnWriteArrayList<>();
    private final List<HttpRoute> routes = List.of(
            HttpRoute.post("/echo/{name}", ANYONE, "")
                    .query(LIMIT)
                    .json(NAMES)
                    .maxBody(1000)
                    .to(call -> completedFuture(Reply.json(Json.object()
                            .put("name", call.path("name"))
                            .put("limit", call.query().get(LIMIT))
                            .set("names", Json.texts(call.json().get(NAMES)))))),
            HttpRoute.post("/echo/fixed", ANYONE, "")
                    .rawBody("")
                    .maxBody(5 << 20)
                    .to(call -> completedFuture(Reply.bytes("x/y", call.body()))),
            HttpRoute.get("/wait", ANYONE, "").to(call -> {
                waiting.complete(call);
                return awaited;
            }),
            HttpRoute.post("/hold", ANYONE, "").rawBody("").to(call -> {
                waiting.complete(call);
                return call.disconnected().thenApply(gone -> Reply.NO_CONTENT);
            }),
            HttpRoute.get("/reserve", ANYONE, "").to(call -> {
                call.reserveMemory(600_000);
                waiting.complete(call);
                return call.disconnected().thenApply(gone -> Reply.NO_CONTENT);
            }),
            HttpRoute.get("/page", ANYONE, "").with(HttpRoute.Trait.LENIENT).to(call -> {
                pages.add(call);
                return completedFuture(Reply.bytes("x/y", new byte[130_000]));
            }),
            HttpRoute.get("/stream", ANYONE, "")
                    .to(call -> completedFuture(Reply.stream("x/y", out -> out.write(new byte[3_000_000])))),
            HttpRoute.get("/endless", ANYONE, "").to(call -> completedFuture(Reply.stream("x/y", this::writeForEver))),
            HttpRoute.get("/broken", ANYONE, "")
                    .to(call -> completedFuture(Reply.stream("x/y", out -> {
                        out.write(new byte[300_000]);
                        throw new IOException("the disk failed");
                    }))));
    private WorkMemory memory = new WorkMemory(64 << 20);
    private FileDescriptorBudget descriptors = new FileDescriptorBudget(100);
    private WebServer server;
    private int port;

    @AfterEach
    void stop() {
        threads.close();
    }

    @ParameterizedTest
    @CsvSource({"%2F,/", "a+b%20c,a+b c", "%2E%2E,..", "a%252Fb,a%2Fb", "%C3%A9%3B%3F,é;?"})
    void aNameInThePathArrivesAsItWasMeant(String encoded, String name) throws IOException {
        JsonNode echo =
                serve(LIMITS).post("/echo/" + encoded, "{\"names\":[\"a\"]}").json();

        assertThat(echo.get("name").asText()).isEqualTo(name);
        assertThat(echo.get("limit").asInt()).isEqualTo(50);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ?limit=501       | {"names":[]}            | 'limit' must be a whole number from 1 to 500
            ?limit=1.5       | {"names":[]}            | 'limit' must be a whole number from 1 to 500
            ?limit=1&limit=2 | {"names":[]}            | 'limit' is given twice
            ?limti=1         | {"names":[]}            | 'limti' is not known; the known ones are limit
            ?limit=          | {}                      | 'names' is required
            ?limit=          | {"name":[]}             | 'name' is not known; the known ones are names
            ?limit=          | {"names":["a",7]}       | 'names[1]' must be a string
            ?limit=          | {"names":["a","b","c"]} | 'names' must be an array of at most 2 items
            ?limit=          | []                      | the JSON must be an object
            ?limit=          | {"names":[],"names":[]} | near 'names': the field is there twice
            ?limit=          | {"names":["a            | near 'names[0]': it ends too soon
            ?limit=          | {"names":hunter2}       | not valid JSON at line 1
            ?limit=          | {"names":[]} {}         | not valid JSON at line 1
            """)
    void badInputIsAnsweredWithItsField(String query, String body, String reason) throws IOException {
        assertThat(serve(LIMITS).post("/echo/x" + query, body).reason(400))
                .contains(reason)
                .doesNotContain("hunter2");
    }

    @Test
    void aRawBodyComesBackWhole() throws IOException {
        byte[] body = new byte[4 << 20];
        new Random(1).nextBytes(body);

        assertThat(serve(LIMITS).post("/echo/fixed", body).ok().bytes()).isEqualTo(body);
    }

    @Test
    void aBodyBeyondItsRoutesLimitIsRefusedWithOrWithoutALength() throws IOException {
        TestApiClient api = serve(LIMITS);

        assertThat(api.post("/echo/x", new byte[3 << 20]).reason(413)).contains("at most 1000 bytes");
        assertThat(raw(
                        "POST /echo/x HTTP/1.1\r\nHost: h\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n\r\n400\r\n"
                                + "x".repeat(1024) + "\r\n0\r\n\r\n"))
                .startsWith("HTTP/1.1 413");
    }

    @Test
    void aLargeBodyWaitsForMemoryWhileASmallOneGoesOn() throws IOException {
        memory = new WorkMemory(1 << 20);
        TestApiClient api = serve(LIMITS);
        CompletableFuture<TestApiClient.Response> large;
        try (Socket holder =
                send("POST /hold HTTP/1.1\r\nHost: h\r\nContent-Length: 200000\r\n\r\n" + "x".repeat(200_000))) {
            waiting.join();
            large = api.sendAsync("POST", "/echo/fixed", new byte[200_000]);
            assertThat(api.post("/echo/fixed", "small").status()).isEqualTo(200);
            assertThat(large).isNotDone();
            holder.shutdownOutput();
        }
        assertThat(large.join().ok().bytes()).hasSize(200_000);
    }

    @Test
    void aStalledUploadIsEvictedAndToldWhy() throws IOException {
        memory = new WorkMemory(1 << 20);
        TestApiClient api = serve(LIMITS);
        try (Socket stalled =
                send("POST /hold HTTP/1.1\r\nHost: h\r\nConnection: close\r\nContent-Length: 200000\r\n\r\nx")) {
            await().until(() -> memory.usedBytes() > 200_000);
            CompletableFuture<TestApiClient.Response> next = api.sendAsync("POST", "/echo/fixed", new byte[120_000]);
            await().until(() -> {
                memory.closeStalled();
                return memory.closedCount() > 0;
            });

            assertThat(next.join().ok().bytes()).hasSize(120_000);
            assertThat(new String(stalled.getInputStream().readNBytes(12), UTF_8))
                    .isEqualTo("HTTP/1.1 503");
        }
    }

    @Test
    void reservedMemoryStaysCountedUntilItsHandlerEnds() throws IOException {
        memory = new WorkMemory(1 << 20);
        TestApiClient api = serve(LIMITS);
        try (Socket holder = send("GET /reserve HTTP/1.1\r\nHost: h\r\n\r\n")) {
            waiting.join();
            assertThat(api.get("/reserve").reason(503)).contains("max-work-memory");

            memory.open(refusal -> {}).add(500_000);
            assertThat(memory.closedCount()).isOne();
            assertThat(memory.usedBytes()).isGreaterThan(600_000);
            holder.shutdownOutput();
        }
        await().until(() -> memory.usedBytes() < 100_000);
    }

    @Test
    void aBodyWithoutALengthComesBackWholeAndLeavesNothingCounted() throws IOException {
        serve(LIMITS);
        String chunk = "1000\r\n" + "x".repeat(4096) + "\r\n";

        assertThat(raw("POST /echo/fixed HTTP/1.1\r\nHost: h\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n\r\n"
                        + chunk.repeat(25) + "0\r\n\r\n"))
                .endsWith("\n" + "x".repeat(25 * 4096));
        await().until(() -> memory.usedBytes() == 0 && descriptors.openCount() == 0);
    }

    @Test
    void aBodyOrAnAnswerThatCannotFitIsRefusedByName() throws IOException {
        memory = new WorkMemory(100_000);
        TestApiClient api = serve(LIMITS);

        assertThat(api.get("/page").reason(503)).contains("max-work-memory 100000");
        assertThat(api.post("/echo/fixed", new byte[50_000]).reason(413)).contains("max-work-memory 100000");
    }

    @Test
    void theOldestIdleSocketIsEvicted() throws IOException {
        descriptors = new FileDescriptorBudget(2);
        TestApiClient api = serve(LIMITS);
        try (Socket oldest = send("");
                Socket newer = send("POST /echo/fixed HTTP/1.1\r\n")) {
            api.post("/echo/fixed", "served").ok();

            assertThat(oldest.getInputStream().read()).isEqualTo(-1);
            newer.getOutputStream().write("Host: h\r\n\r\n".getBytes(UTF_8));
            assertThat(newer.getInputStream().read()).isEqualTo('H');
        }
    }

    @Test
    void whatMatchesNoRouteIsAnsweredInJson() throws IOException {
        TestApiClient api = serve(LIMITS);

        assertThat(api.get("/nothing").reason(404)).contains("no such route");
        assertThat(api.get("/echo/x").reason(405)).contains("method");
        assertThat(api.post("/echo/" + "x".repeat(256), "{}").reason(400))
                .isEqualTo("'name' must have at most 255 bytes");
        assertThat(api.get("/" + "x".repeat(20_000)).reason(414)).contains("16384");
        assertThat(api.with("Big", "x".repeat(40_000)).get("/wait").reason(431)).contains("32768");
        assertThat(raw("POST /echo/%zz HTTP/1.1\r\nHost: h\r\nConnection: close\r\n\r\n"))
                .startsWith("HTTP/1.1 400")
                .contains("malformed");
        assertThat(raw("GET /wait?a=%zz HTTP/1.1\r\nHost: h\r\nConnection: close\r\n\r\n"))
                .startsWith("HTTP/1.1 400")
                .contains("malformed");
    }

    @Test
    void aHandlerLearnsThatItsClientHasGone() throws IOException {
        serve(LIMITS);
        Socket client = send("GET /wait HTTP/1.1\r\nHost: h\r\n\r\n");
        assertThat(waiting.join().disconnected()).isNotDone();

        client.close();

        assertThat(waiting.join().disconnected()).succeedsWithin(Duration.ofSeconds(30));
    }

    @Test
    void aServerThatShutsDownClosesIdleConnectionsAndAnswersWhatIsUnderWay() throws IOException {
        TestApiClient api = serve(LIMITS);
        try (Socket idle = send("")) {
            CompletableFuture<TestApiClient.Response> underWay = api.sendAsync("GET", "/wait", "");
            waiting.join();

            CompletableFuture<Void> closed = CompletableFuture.runAsync(() -> server.shutDown(Duration.ofMinutes(1)));

            assertThat(idle.getInputStream().read()).isEqualTo(-1);
            assertThat(closed).isNotDone();
            awaited.complete(Reply.CREATED);
            assertThat(underWay.join().status()).isEqualTo(201);
            assertThat(closed).succeedsWithin(Duration.ofSeconds(30));
        }
    }

    @Test
    void aStreamArrivesWholeOrVisiblyBroken() throws IOException {
        TestApiClient api = serve(new WebLimits(1 << 20, Duration.ofSeconds(30), 2));

        assertThat(api.get("/stream").ok().bytes()).hasSize(3_000_000);
        assertThatThrownBy(() -> api.get("/broken")).hasCauseInstanceOf(IOException.class);
    }

    @Test
    void aClientThatStallsIsCutOff() throws IOException {
        serve(new WebLimits(1 << 20, Duration.ofMillis(300), 1));

        assertThat(raw("GET /wait HTTP/1.1\r\nHo")).isEmpty();
        assertThat(raw("POST /echo/x HTTP/1.1\r\nHost: h\r\nContent-Length: 10\r\n\r\n{"))
                .isEmpty();
        try (Socket deaf = send("GET /endless HTTP/1.1\r\nHost: h\r\n\r\n")) {
            assertThat(streamFailure).as("the stream to " + deaf).succeedsWithin(Duration.ofSeconds(30));
        }
    }

    @Test
    void repliesDoNotPileUpForAClientThatPipelinesAndReadsNothing() throws IOException {
        serve(new WebLimits(1 << 20, Duration.ofSeconds(1), 1));
        try (Socket deaf = send("GET /page HTTP/1.1\r\nHost: h\r\n\r\n".repeat(120))) {
            await().until(() ->
                    pages.stream().anyMatch(call -> call.disconnected().isDone()));

            assertThat(pages.size()).as("replies made for " + deaf).isLessThan(120);
        }
    }

    @Test
    void pipelinedRequestsAreAnsweredInOrder() throws IOException {
        serve(LIMITS);
        String request = "POST /echo/fixed HTTP/1.1\r\nHost: h\r\nContent-Length: 3\r\n%s\r\n<%d>";

        assertThat(raw(request.formatted("", 1) + request.formatted("", 2) + "GET /nothing HTTP/1.1\r\nHost: h\r\n\r\n"
                        + request.formatted("Connection: close\r\n", 3)))
                .containsSubsequence("<1>", "<2>", "404", "<3>");
    }

    @Test
    void aSemicolonIsPartOfAValue() throws IOException {
        serve(LIMITS).get("/page?names=a;b=c+d").ok();

        assertThat(pages.get(0).query().raw()).hasToString("{\"names\":\"a;b=c d\"}");
    }

    @Test
    void streamsBeyondTheirLimitAreRefused() throws IOException {
        TestApiClient api = serve(new WebLimits(1 << 20, Duration.ofSeconds(30), 1));
        try (Socket reader = send("GET /endless HTTP/1.1\r\nHost: h\r\n\r\n")) {
            assertThat(reader.getInputStream().read()).isEqualTo('H');

            assertThat(api.get("/stream").reason(503)).contains("1 downloads");
        }
    }

    private TestApiClient serve(WebLimits limits) throws IOException {
        threads.acceptWithin(new ClientBudgets(memory, descriptors));
        server = new WebServer(
                threads,
                limits,
                new LocalRunner(Authorizer.NO_LOGIN, threads.workers()),
                threads.newReplyStreams(limits));
        port = server.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), null, routes)
                .getPort();
        return TestApiClient.at(URI.create("http://127.0.0.1:" + port));
    }

    private void writeForEver(OutputStream out) throws IOException {
        try {
            while (true) {
                out.write(new byte[100_000]);
            }
        } catch (IOException failure) {
            streamFailure.complete(failure);
            throw failure;
        }
    }

    private Socket send(String request) throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setSoTimeout(20_000);
        socket.getOutputStream().write(request.getBytes(UTF_8));
        return socket;
    }

    /** All that the server sends until it closes the connection. */
    private String raw(String request) throws IOException {
        try (Socket socket = send(request)) {
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }
}
