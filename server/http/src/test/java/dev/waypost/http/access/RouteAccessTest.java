package dev.waypost.http.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.http.fixture.HttpTestBroker;
import dev.waypost.http.fixture.TestApiClient;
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
class RouteAccessTest {
    @RegisterExtension
    final HttpTestBroker broker = new HttpTestBroker();

    @Test
    void everyRouteHasAnAccessRule() throws IOException {
        Set<String> routes = new TreeSet<>();
        broker.anonymous()
                .get("/api/openapi.json")
                .json()
                .get("paths")
                .forEachEntry((path, methods) -> methods.fieldNames()
                        .forEachRemaining(method -> routes.add(method.toUpperCase(Locale.ROOT) + " " + path)));

        assertThat(AccessRule.all().stream()
                        .map(rule -> rule.routeAmong(routes))
                        .distinct())
                .containsExactlyInAnyOrderElementsOf(routes);
    }

    @TestFactory
    Stream<DynamicTest> eachUserGetsWhatTheTableSaysAndNoMore() throws Exception {
        ServerSocket webhookTarget = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        broker.settings().webhookDestination("http://127.0.0.1:" + webhookTarget.getLocalPort());
        AccessFixture fixture = new AccessFixture(broker, webhookTarget.getLocalPort());
        fixture.restore();
        List<TestUser> users = TestUser.everyKind(broker);
        return AccessRule.all().stream()
                .map(rule -> DynamicTest.dynamicTest(rule.toString(), () -> checkRule(rule, fixture, users)))
                .onClose(() -> close(webhookTarget));
    }

    private static void checkRule(AccessRule rule, AccessFixture fixture, List<TestUser> users) throws Exception {
        List<Object> before = rule.method().equals("GET") ? null : fixture.state();
        for (TestUser user : users) {
            if (!rule.allows(user)) {
                TestApiClient.Response response = call(rule, fixture, user);
                assertThat(isRefusal(response, rule, user))
                        .as("%s refused to %s: %d %s", rule, user.name(), response.status(), response.text())
                        .isTrue();
            }
        }
        if (before != null) {
            assertThat(fixture.state()).as("after the refusals of %s", rule).isEqualTo(before);
        }
        for (TestUser user : users) {
            if (rule.allows(user) && rule.needs().equals("cluster")) {
                assertThat(call(rule, fixture, user).reason(400)).contains("in no cluster");
            } else if (rule.allows(user)) {
                TestApiClient.Response response = call(rule, fixture, user);
                assertThat(response.status())
                        .as("%s for %s: %s", rule, user.name(), response.text())
                        .isBetween(200, 299);
                assertThat(foundNothing(response))
                        .as("%s finds nothing for %s", rule, user.name())
                        .isFalse();
                if (rule.changesFixture()) {
                    fixture.restore();
                }
            }
        }
    }

    private static TestApiClient.Response call(AccessRule rule, AccessFixture fixture, TestUser user) {
        TestApiClient.Response response =
                user.api().send(rule.method(), fixture.fill(rule.path()), fixture.fill(rule.body()));
        if (!user.hasTag("administrator")) {
            assertThat(response.text())
                    .as("%s for %s", rule, user.name())
                    .doesNotContain(HttpTestBroker.passwordHash());
        }
        if (!user.hasRights("r") && !rule.path().equals("/api/backup")) {
            assertThat(response.text()).as("%s for %s", rule, user.name()).doesNotContain(AccessFixture.SECRET);
        }
        if (!user.hasRights("") && !user.hasTag("monitoring")) {
            assertThat(response.text()).as("%s for %s", rule, user.name()).doesNotContain("\"fragile\"", "\"v\"");
        }
        return response;
    }

    /** For a user who may call the route, another user's job and an unreadable message are simply not found. */
    private static boolean isRefusal(TestApiClient.Response response, AccessRule rule, TestUser user) {
        boolean mayBeHidden = user.hasTag(rule.tag())
                && (rule.path().startsWith("/api/jobs/")
                        || (rule.path().startsWith("/api/messages/") && user.hasRights("") && !user.hasRights("r")));
        return response.status() == (user.name().equals("console") ? 403 : 401)
                || (mayBeHidden && (response.status() == 404 || foundNothing(response)));
    }

    private static boolean foundNothing(TestApiClient.Response response) {
        return response.text().startsWith("{\"items\":[],\"next\"")
                || response.text().contains("\"count\":0,\"done\"");
    }

    private static void close(ServerSocket socket) {
        try {
            socket.close();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
