package dev.waypost.http.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.http.fixture.Api;
import dev.waypost.http.fixture.TestBroker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Every route, called by every kind of user. A new route fails this test until routes.txt says who may call it. */
class EveryRouteTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker();

    @Test
    void everyRouteHasARow() throws IOException {
        Set<String> routes = new TreeSet<>();
        broker.anonymous()
                .get("/api/openapi.json")
                .json()
                .get("paths")
                .forEachEntry((path, methods) -> methods.fieldNames()
                        .forEachRemaining(method -> routes.add(method.toUpperCase(Locale.ROOT) + " " + path)));

        assertThat(Row.all().stream().map(row -> row.routeAmong(routes)).distinct())
                .containsExactlyInAnyOrderElementsOf(routes);
    }

    @TestFactory
    Stream<DynamicTest> eachUserGetsWhatTheTableSaysAndNoMore() throws Exception {
        ServerSocket webhookTarget = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        broker.settings().webhookDestination("http://127.0.0.1:" + webhookTarget.getLocalPort());
        Scene scene = new Scene(broker, webhookTarget.getLocalPort());
        scene.restore();
        List<Visitor> visitors = Visitor.everyKind(broker);
        return Row.all().stream()
                .map(row -> DynamicTest.dynamicTest(row.toString(), () -> walk(row, scene, visitors)))
                .onClose(() -> close(webhookTarget));
    }

    private static void walk(Row row, Scene scene, List<Visitor> visitors) throws Exception {
        List<Object> before = row.method().equals("GET") ? null : scene.state();
        for (Visitor visitor : visitors) {
            if (!row.allows(visitor)) {
                Api.Answer answer = call(row, scene, visitor);
                assertThat(isRefusal(answer, row, visitor))
                        .as("%s refused to %s: %d %s", row, visitor.name(), answer.status(), answer.text())
                        .isTrue();
            }
        }
        if (before != null) {
            assertThat(scene.state()).as("after the refusals of %s", row).isEqualTo(before);
        }
        for (Visitor visitor : visitors) {
            if (row.allows(visitor) && row.needs().equals("cluster")) {
                assertThat(call(row, scene, visitor).reason(400)).contains("in no cluster");
            } else if (row.allows(visitor)) {
                Api.Answer answer = call(row, scene, visitor);
                assertThat(answer.status())
                        .as("%s for %s: %s", row, visitor.name(), answer.text())
                        .isBetween(200, 299);
                assertThat(foundNothing(answer))
                        .as("%s finds nothing for %s", row, visitor.name())
                        .isFalse();
                if (row.usesUp()) {
                    scene.restore();
                }
            }
        }
    }

    private static Api.Answer call(Row row, Scene scene, Visitor visitor) {
        Api.Answer answer = visitor.api().send(row.method(), scene.fill(row.path()), scene.fill(row.body()));
        if (!visitor.ranksAs("administrator")) {
            assertThat(answer.text()).as("%s for %s", row, visitor.name()).doesNotContain(TestBroker.passwordHash());
        }
        if (!visitor.holds("r") && !row.path().equals("/api/backup")) {
            assertThat(answer.text()).as("%s for %s", row, visitor.name()).doesNotContain(Scene.SECRET);
        }
        if (!visitor.holds("") && !visitor.ranksAs("monitoring")) {
            assertThat(answer.text()).as("%s for %s", row, visitor.name()).doesNotContain("\"fragile\"", "\"v\"");
        }
        return answer;
    }

    /** For a user who may call the route, another user's job and an unreadable message are simply not found. */
    private static boolean isRefusal(Api.Answer answer, Row row, Visitor visitor) {
        boolean mayBeHidden = visitor.ranksAs(row.tag())
                && (row.path().startsWith("/api/jobs/")
                        || (row.path().startsWith("/api/messages/") && visitor.holds("") && !visitor.holds("r")));
        return answer.status() == (visitor.name().equals("console") ? 403 : 401)
                || (mayBeHidden && (answer.status() == 404 || foundNothing(answer)));
    }

    private static boolean foundNothing(Api.Answer answer) {
        return answer.text().startsWith("{\"items\":[],\"next\"")
                || answer.text().contains("\"count\":0,\"done\"");
    }

    private static void close(ServerSocket socket) {
        try {
            socket.close();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
