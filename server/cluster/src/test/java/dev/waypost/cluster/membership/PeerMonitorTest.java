package dev.waypost.cluster.membership;

import static dev.waypost.cluster.fixture.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.broker.cluster.NodeAddress;
import dev.waypost.cluster.fixture.Relay;
import dev.waypost.cluster.fixture.TestPeer;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Node a watches node b, which each test starts and stops. */
class PeerMonitorTest implements PeerListener {
    private final NodeAddress ofA = TestPeer.freeAddress();
    private final NodeAddress ofB = TestPeer.freeAddress();
    private final List<String> events = new CopyOnWriteArrayList<>();
    private volatile String leaderAtB = "";
    private TestPeer a;
    private TestPeer b;
    private PeerMonitor monitor;

    @AfterEach
    void stop() {
        a.close();
        b.close();
    }

    @Test
    void aPeerWhosePortRefusesAfterAResetIsGone() throws Exception {
        watchAt(ofB);
        startB(1);

        b.close();

        eventually().until(() -> events.contains("gone b 1"));
        assertThat(events).endsWith("reset b", "gone b 1");
        assertThat(monitor.reachability().unreachable()).containsExactly("b");
        assertThat(monitor.commonFeatureLevel()).isZero();
    }

    @Test
    void aPeerThatAnswersAsANewProcessIsGone() throws Exception {
        try (var relay = new Relay(ofB)) {
            watchAt(relay.address());
            startB(1);
            b.close();

            startB(2);

            assertThat(events).contains("reset b").containsOnlyOnce("gone b 1").doesNotContain("gone b 2");
        }
    }

    @Test
    void aPeerWhoseLinkWasOnlyResetIsNotGone() throws Exception {
        try (var relay = new Relay(ofB)) {
            watchAt(relay.address());
            startB(1);

            relay.closeConnections();
            eventually().until(() -> events.contains("reset b"));
            leaderAtB = "c";

            eventually().until(() -> monitor.requireStatusOf("b").leader().equals("c"));
            assertThat(events).containsOnly("reset b");
            assertThat(monitor.reachability().reachable()).containsExactly("b");
        }
    }

    @Test
    void aPeerThatFallsSilentIsNotGoneEvenIfAFirewallThenRefuses() throws Exception {
        try (var relay = new Relay(ofB)) {
            watchAt(relay.address());
            startB(1);

            relay.setCut(true);
            eventually().until(() -> events.contains("reset b"));
        }

        eventually()
                .untilAsserted(() ->
                        assertThatThrownBy(() -> monitor.requireStatusOf("b")).hasMessage("nothing answers there"));
        assertThat(events).containsOnly("reset b");
    }

    @Override
    public void onReset(String node) {
        events.add("reset " + node);
    }

    @Override
    public void onGone(String node, long incarnation) {
        events.add("gone " + node + " " + incarnation);
    }

    private void watchAt(NodeAddress address) throws IOException {
        a = new TestPeer("a", Map.of("a", ofA, "b", address), TestPeer.SECRET);
        monitor = new PeerMonitor(a.connector, a.network.nextLoop(), () -> status(0, ""));
        monitor.addListener(this);
        monitor.watch(Set.of("b"));
        monitor.start();
    }

    private void startB(long incarnation) throws IOException {
        b = new TestPeer("b", Map.of("a", ofA, "b", ofB), TestPeer.SECRET);
        new PeerMonitor(b.connector, b.network.nextLoop(), () -> status(incarnation, leaderAtB)).start();
        eventually().until(() -> monitor.requireStatusOf("b").incarnation() == incarnation);
    }

    private static NodeStatus status(long incarnation, String leader) {
        return new NodeStatus(incarnation, "", false, List.of(), leader, "", 2, 2, null);
    }
}
