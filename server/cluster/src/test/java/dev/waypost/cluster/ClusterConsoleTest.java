package dev.waypost.cluster;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.microsoft.playwright.options.Cookie;
import dev.waypost.cluster.fixture.NodeHttpClient;
import dev.waypost.cluster.fixture.SharedCluster;
import dev.waypost.cluster.fixture.TestCluster;
import dev.waypost.cluster.fixture.TestNode;
import dev.waypost.http.console.ConsoleTab;
import dev.waypost.http.tls.TestCertificate;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The console in a browser, on real nodes behind TLS. */
class ClusterConsoleTest extends SharedCluster {
    private TestNode visited;

    @RegisterExtension
    final ConsoleTab tab = new ConsoleTab(() -> visited.running().httpUri());

    @Override
    protected void configure(Path folder) throws Exception {
        TestCertificate authority = TestCertificate.authority("CN=Test authority");
        TestCertificate node = authority.issue("CN=node");
        Path pem = Files.writeString(folder.resolve("node.pem"), node.certificatePem() + node.keyPem());
        cluster.clientTls = authority.context(null);
        cluster.with(settings -> settings.tlsCertificate(pem));
    }

    @Test
    void theOperatorStaysSignedInThroughAFailoverAndSeesWhomALoneNodeCannotReach() throws Exception {
        TestNode first = cluster.leader();
        visited = cluster.followers().get(0);
        TestNode other = cluster.followers().get(1);
        tab.open("/");
        assertThat(tab.card("Needs attention")).containsText("Nothing found");
        assertThat(tab.page().context().cookies()).singleElement().returns(true, cookie -> cookie.secure);

        first.stop();
        assertThat(tab.card("Needs attention"))
                .containsText("Node %s Unreachable. If one more node fails".formatted(first));

        other.stop();
        String lost = Stream.of(first.name, other.name).sorted().collect(Collectors.joining(" and "));
        String complaint = "Node %s has no leader, and cannot reach %s.".formatted(visited, lost);
        assertThat(tab.content()).containsText(complaint);
        tab.link("See the cluster").click();
        assertThat(tab.content()).containsText("without a majority");
        tab.page().reload();
        assertThat(tab.alert()).containsText(complaint);
        assertThat(tab.row("unreachable")).hasCount(2);

        cluster.startAll();
        assertThat(tab.content()).containsText("goes on if any one node fails");
        assertThat(tab.button("Sign out")).isVisible();
    }

    @Test
    void anOpenPageItsChartsAndItsDryRunGoOnUnderTheNextLeader() throws Exception {
        visited = cluster.follower();
        NodeHttpClient api = visited.api();
        api.put("/api/queues/%2F/payments", Map.of("durable", true)).ok();
        api.post("/api/gateway/%2F/publish?routing_key=payments", Map.of()).ok();
        List<Integer> statuses = new ArrayList<>();
        tab.open("/search?queue=payments");
        tab.page().onResponse(response -> statuses.add(response.status()));
        tab.button("Resend…").click();
        tab.field("To queue").fill("payments");
        tab.button("Dry run").click();
        assertThat(tab.dialog()).containsText("1 message will be copied");
        // A follower has copied a sample long before the leader takes the next.
        JsonNode samples = TestCluster.eventually()
                .until(() -> api.get("/api/samples").ok().get("samples"), all -> all.size() > 1);

        cluster.makeLeader(visited);

        tab.button("Resend 1").click();
        assertThat(tab.toast()).hasText("Resent 1 message.");
        assertThat(statuses).isNotEmpty().allMatch(status -> status < 300);
        assertThat(api.get("/api/samples").ok().at("/samples/0").toString())
                .isEqualTo(samples.get(0).toString());
    }

    @Test
    void aSessionThatWasEndedStaysEndedUnderTheNextLeader() throws Exception {
        visited = cluster.follower();
        tab.open("/cluster");
        List<Cookie> copied = tab.page().context().cookies();
        tab.button("Sign out").click();
        assertThat(tab.field("Password")).isVisible();

        cluster.makeLeader(visited);
        tab.page().context().addCookies(copied);
        tab.page().reload();

        assertThat(tab.field("Password")).isVisible();
    }
}
