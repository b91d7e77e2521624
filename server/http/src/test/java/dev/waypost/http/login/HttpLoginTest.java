package dev.waypost.http.login;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.http.fixture.HttpTestBroker;
import dev.waypost.http.fixture.TestApiClient;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HttpLoginTest {
    @RegisterExtension
    final HttpTestBroker broker = new HttpTestBroker();

    @Test
    void aScriptIsChallengedAndNotToldWhichPartWasWrong() {
        TestApiClient nobody = broker.anonymous();

        assertThat(nobody.get("/api/overview").header("WWW-Authenticate")).startsWith("Basic ");
        assertThat(nobody.as("guest", "wrong").get("/api/overview").reason(401))
                .isEqualTo(nobody.as("stranger", "wrong").get("/api/overview").reason(401));
        for (String header : List.of("Bearer x", "Basic", "Basic !!", "Basic Z3Vlc3Q=")) {
            assertThat(nobody.with("Authorization", header).get("/api/overview").status())
                    .as(header)
                    .isEqualTo(401);
        }
        assertThat(nobody.with("Authorization", "bASIC  Z3Vlc3Q6Z3Vlc3Q=")
                        .get("/api/overview")
                        .status())
                .isEqualTo(200);
    }

    @Test
    void aNewPasswordIsHashedSlowlyAndMayHoldAnything() {
        broker.api()
                .put("/api/users/ann", Map.of("password", "a:b é\n", "tags", "management"))
                .ok();

        assertThat(broker.api()
                        .get("/api/users/ann")
                        .json()
                        .get("hashing_algorithm")
                        .asText())
                .contains("pbkdf2");
        assertThat(broker.anonymous()
                        .as("ann", "a:b é\n")
                        .get("/api/whoami")
                        .json()
                        .get("name")
                        .asText())
                .isEqualTo("ann");
    }

    @Test
    void guessingIsThrottledForBasicAndTheConsoleTogether() {
        TestApiClient ann = broker.user("ann", "management");
        for (int i = 0; i < 5; i++) {
            broker.anonymous().as("ann", "basic" + i).get("/api/whoami").reason(401);
            console()
                    .post("/api/session", Map.of("username", "ann", "password", "console" + i))
                    .reason(401);
        }

        assertThat(ann.get("/api/whoami").reason(429)).contains("too many failed logins");
        assertThat(broker.api().get("/api/whoami").status()).isEqualTo(200);
    }

    @Test
    void guestIsRefusedUnderAnyNameButALocalOne() throws IOException {
        broker.user("ann", "management");

        assertThat(statusLine("localhost:1", "guest:guest")).contains("200");
        assertThat(statusLine("[::1]", "guest:guest")).contains("200");
        assertThat(statusLine("localhost.example", "guest:guest")).contains("401");
        assertThat(statusLine("localhost.example", "ann:" + HttpTestBroker.PASSWORD))
                .contains("200");
    }

    @Test
    void aSessionNeedsItsHeaderAndEndsAtLogout() {
        broker.user("ann", "management");
        broker.permit("ann", "/", "", "", ".*");
        TestApiClient.Response login = logIn("ann");
        String cookie = cookieOf(login);
        TestApiClient session = console().with("Cookie", "other=1; " + cookie);

        assertThat(login.header("Set-Cookie")).endsWith("; HttpOnly; SameSite=Strict");
        assertThat(session.get("/api/whoami").json()).isEqualTo(login.json());
        assertThat(login.json().at("/permissions/0/read").asText()).isEqualTo(".*");
        assertThat(session.get("/api/users").reason(403)).contains("administrator");
        assertThat(broker.anonymous().with("Cookie", cookie).get("/api/whoami").status())
                .isEqualTo(401);

        assertThat(session.delete("/api/session").ok().header("Set-Cookie")).endsWith("Max-Age=0");
        TestApiClient.Response after = session.as("guest", "guest").get("/api/whoami");
        assertThat(after.status()).isEqualTo(401);
        assertThat(after.header("WWW-Authenticate")).isNull();
    }

    @Test
    void aSessionFollowsChangesToItsUser() {
        broker.user("ann", "administrator");
        TestApiClient session = console().with("Cookie", cookieOf(logIn("ann")));

        broker.api().put("/api/users/ann", Map.of("tags", "management")).ok();
        assertThat(session.get("/api/users").status()).isEqualTo(403);

        broker.api()
                .put("/api/users/ann", Map.of("tags", "management", "password", ""))
                .ok();
        assertThat(session.get("/api/whoami").status()).isEqualTo(401);
    }

    @Test
    void aRestartKeepsSessionsAndBringsBackNoneThatEnded() throws Exception {
        List.of("ann", "bob", "cy").forEach(name -> broker.user(name, "management"));
        String kept = cookieOf(logIn("ann"));
        List<String> ended =
                Stream.of("ann", "bob", "cy").map(name -> cookieOf(logIn(name))).toList();
        console().with("Cookie", ended.get(0)).delete("/api/session").ok();
        broker.api().delete("/api/users/bob").ok();
        broker.api()
                .put("/api/users/cy", Map.of("tags", "management", "password", ""))
                .ok();
        // Both come back with the very hash that they had.
        List.of("bob", "cy").forEach(name -> broker.user(name, "management"));

        broker.restart();

        assertThat(whoAmI(kept).status()).isEqualTo(200);
        assertThat(ended).extracting(cookie -> whoAmI(cookie).status()).containsOnly(401);
    }

    /** The cookie is named for the port, which a restart changes. */
    private TestApiClient.Response whoAmI(String cookie) {
        String renamed =
                cookie.replaceFirst("_\\d+=", "_" + broker.running().httpUri().getPort() + "=");
        return console().with("Cookie", renamed).get("/api/whoami");
    }

    @Test
    void aUserWithoutATagGetsNoSession() {
        broker.user("app", "");

        assertThat(logIn("app").reason(403)).contains("needs the tag management");
    }

    @ParameterizedTest
    @CsvSource({
        "Origin,http://other.example",
        "Origin,null",
        "Origin,http://127.0.0.1:1",
        "Sec-Fetch-Site,cross-site",
        "Sec-Fetch-Site,same-site"
    })
    void aRequestFromAnotherSiteIsRefusedEvenWithCredentials(String header, String value) {
        TestApiClient foreign = broker.api().with(header, value);

        assertThat(foreign.put("/api/vhosts/made", "").reason(403)).contains("other sites");
        assertThat(foreign.get("/api/definitions").reason(403)).contains("other sites");
        assertThat(foreign.post("/api/session", Map.of("username", "guest", "password", "guest"))
                        .status())
                .isEqualTo(403);
        assertThat(foreign.send("OPTIONS", "/api/vhosts/made", "").header("Access-Control-Allow-Origin"))
                .isNull();
        assertThat(foreign.get("/health/live").status()).isEqualTo(200);
        assertThat(broker.api()
                        .with("Origin", broker.running().httpUri().toString())
                        .get("/api/vhosts/made")
                        .status())
                .isEqualTo(404);
    }

    private TestApiClient console() {
        return broker.anonymous().with("X-Waypost-Console", "1");
    }

    private TestApiClient.Response logIn(String user) {
        return console().post("/api/session", Map.of("username", user, "password", HttpTestBroker.PASSWORD));
    }

    private static String cookieOf(TestApiClient.Response login) {
        return login.ok().header("Set-Cookie").split(";", 2)[0];
    }

    /** Java's client does not let the Host header be chosen. */
    private String statusLine(String host, String credentials) throws IOException {
        try (Socket socket = new Socket(
                InetAddress.getLoopbackAddress(), broker.running().httpUri().getPort())) {
            socket.getOutputStream()
                    .write(
                            "GET /api/whoami HTTP/1.1\r\nHost: %s\r\nConnection: close\r\nAuthorization: Basic %s\r\n\r\n"
                                    .formatted(host, Base64.getEncoder().encodeToString(credentials.getBytes(UTF_8)))
                                    .getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8)
                    .lines()
                    .findFirst()
                    .orElseThrow();
        }
    }
}
