package dev.waypost.cluster.connection;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.link.NodeLink;
import dev.waypost.engine.api.link.ToLeader;
import dev.waypost.engine.api.link.ToNode;
import dev.waypost.engine.harness.SimulatedEngine;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A server whose node has been asked for a lease before it led, on a link that the asking node has since given up. */
class LayerServerTest {
    private static final ToLeader ASK = new ToLeader.Attach(ToLeader.Attach.NEW_LEASE, 0);

    private final SimulatedEngine broker = SimulatedEngine.started();
    private final LayerServer server = new LayerServer(() -> 0, () -> true);
    private final RecordingLink outdated = new RecordingLink();

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anOutdatedRequestDoesNotEndTheLeaseThatAnotherLeaderHasGranted(boolean arrivesBeforeLeading) {
        server.accept(outdated);
        if (arrivesBeforeLeading) {
            server.receive(outdated, List.of(ASK));
        }
        LayerServer otherLeader = new LayerServer(() -> 0, () -> true);
        otherLeader.startLeading(broker::onEngine);
        ToNode.Attached granted = (ToNode.Attached) attach(otherLeader, ASK);
        broker.changeLeader();

        server.startLeading(broker::onEngine);
        if (!arrivesBeforeLeading) {
            server.receive(outdated, List.of(ASK));
        }

        assertThat(attach(server, new ToLeader.Attach(granted.lease(), 0))).isEqualTo(granted);
        assertThat(outdated.isClosed).isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLeaderWhoseBrokerIsStillRecoveringRenewsLeasesIfItIsBacked(boolean isBacked) {
        LayerServer recovering = new LayerServer(() -> 0, () -> isBacked);
        RecordingLink link = new RecordingLink();
        recovering.accept(link);
        recovering.receive(link, List.of(new ToLeader.Attach(7, 0)));
        recovering.receive(link, List.of(new ToLeader.Renew(250)));

        assertThat(link.messages).isEqualTo(isBacked ? List.of(new ToNode.Renewed(250)) : List.of());
    }

    private ToNode attach(LayerServer leader, ToLeader request) {
        RecordingLink link = new RecordingLink();
        leader.accept(link);
        leader.receive(link, List.of(request));
        broker.runUntilIdle();
        return link.messages.get(0);
    }

    private static final class RecordingLink implements NodeLink {
        final List<ToNode> messages = new ArrayList<>();
        boolean isClosed;

        @Override
        public String node() {
            return "node";
        }

        @Override
        public void send(List<ToNode> sent) {
            messages.addAll(sent);
        }

        @Override
        public void close() {
            isClosed = true;
        }
    }
}
