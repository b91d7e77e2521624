package dev.waypost.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Responses that a healthy broker cannot be made to give on demand, from a stub HTTP server. */
class ApiFailuresTest {
    private final Deque<Answer> answers = new ConcurrentLinkedDeque<>();
    private final List<String> requests = new CopyOnWriteArrayList<>();
    private final CliRunner cli = new CliRunner();
    private HttpServer server;

    @BeforeEach
    void start() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", call -> {
            requests.add(call.getRequestMethod() + " " + call.getRequestURI());
            call.getRequestBody().readAllBytes();
            Answer answer = answers.remove();
            byte[] body = answer.body().replace('`', '"').getBytes(UTF_8);
            call.getResponseHeaders().add("Location", "/elsewhere");
            call.sendResponseHeaders(answer.status(), body.length);
            call.getResponseBody().write(body);
            call.close();
        });
        server.start();
        cli.set("WAYPOST_URL", "http://127.0.0.1:" + server.getAddress().getPort() + "/");
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    @Test
    void aLongJobIsFollowedToItsEnd() {
        answer(200, "{`id`:`7`,`state`:`done`,`dry_run`:true,`count`:2002}");
        answer(202, "{`id`:`7`,`state`:`running`,`count`:2002,`done`:5}");
        answer(200, "{`id`:`7`,`state`:`running`,`count`:2002,`done`:800}");
        answer(200, "{`id`:`7`,`action`:`redrive`,`state`:`done`,`done`:2000,`skipped_because`:{`gone`:2}}");
        assertThat(cli.run("redrive orders").rows())
                .containsExactly("Redrove 2,000 dead letters; skipped 2 no longer there.");
        assertThat(requests)
                .containsExactly(
                        "POST /api/queues/%2F/orders/redrive",
                        "POST /api/jobs/7/confirm", "GET /api/jobs/7", "GET /api/jobs/7");
    }

    @Test
    void aJobWhoseOutcomeIsUnknownIsNamedSoThatItIsNotStartedAgain() {
        answer(200, "{`id`:`7`,`state`:`done`,`dry_run`:true,`count`:9}");
        answer(503, "{`reason`:`the broker has stopped`}");
        assertThat(cli.run("resend --all --into orders").failure(1)).contains("'waypost confirm 7'");
    }

    @Test
    void aJobThatFailsSaysHowFarItCameAndWhy() {
        answer(200, "{`id`:`7`,`state`:`done`,`dry_run`:true,`count`:9}");
        answer(
                200,
                "{`id`:`7`,`action`:`resend`,`state`:`failed`,`count`:9,`done`:4,`error`:`the queue\\u001b[2J is full`}");
        CliRunner.Result result = cli.run("resend --all --into orders");
        assertThat(result.failure(1)).isEqualTo("waypost: the job failed: the queue\\u001b[2J is full");
        assertThat(result.output()).isEqualTo("Resent 4 messages.\n");
    }

    @Test
    void aSearchGoesOnPastEmptyPages() {
        answer(200, "{`items`:[],`next`:`c1`}");
        answer(200, "{`items`:[{`ref`:`1`}],`next`:null}");
        assertThat(cli.run("search --text a&b+c").rows()).containsExactly("REF", "1");
        assertThat(requests).endsWith("GET /api/messages/%2F?text=a%26b%2Bc&limit=50&cursor=c1");
    }

    @ParameterizedTest
    @CsvSource({"200, does not answer in JSON", "502, answered with status 502", "302, answered with status 302"})
    void anotherKindOfServerIsOneLineAndNoRedirectIsFollowed(int status, String message) {
        answer(status, "<html>");
        assertThat(cli.run("queues").failure(1)).contains(message);
        assertThat(requests).hasSize(1);
    }

    @Test
    void aBackupThatIsCutShortLeavesTheFormerFileAndNothingElse(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("backup.zip"), "yesterday's");
        answer(200, "PK\u0003\u0004 and no more");
        assertThat(cli.run("backup", file).failure(1)).contains("what the broker sent is cut short");
        assertThat(file).hasContent("yesterday's");
        assertThat(folder.toFile().list()).containsExactly("backup.zip");
    }

    @Test
    void aBrokerThatIsDownIsStatusThree() {
        server.stop(0);
        assertThat(cli.run("queues").failure(3)).contains("cannot reach http://127.0.0.1:");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            queues delete ..                   | the name '..' cannot be used
            queues --password secret           | unknown flag '--password'; the nearest known one is '--password-file'
            queues --user ann                  | user 'ann' needs a password
            queues --password-file missing.txt | invalid --password-file 'missing.txt': there is no such file
            queues --ca-file ca.pem            | need an https:// address
            search --from yesterday            | must be like 2026-03-01T12:00Z
            search --limit 0                   | --limit must be from 1
            search --group east                | --group must be like
            search --group a=1,a=2             | group a twice
            search --group a=no-scheme         | --group must be like http
            resend --into orders               | choose the messages in one way
            cancel 17 --id a                   | choose the messages in one way
            cancel --id=                       | --id must not be empty
            trace                              | by its REF or with --id
            users grant ann                    | say what to grant
            """)
    void aMistakeIsStatusTwoAndSendsNothing(String line, String message) {
        assertThat(cli.run(line).failure(2)).contains(message).doesNotContain("secret");
        assertThat(requests).isEmpty();
    }

    @Test
    void aPasswordInTheAddressIsRefusedAndNotRepeated() {
        String url = "http://ann:secret@127.0.0.1:" + server.getAddress().getPort();
        assertThat(cli.run("queues --url", url).failure(2))
                .contains("must hold no user or password")
                .doesNotContain("secret");
    }

    private void answer(int status, String body) {
        answers.add(new Answer(status, body));
    }

    private record Answer(int status, String body) {}
}
