package dev.waypost.cluster.raft;

import static dev.waypost.cluster.fixture.TestCluster.eventually;
import static dev.waypost.cluster.fixture.TextBatches.committedIn;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.broker.cluster.NodeAddress;
import dev.waypost.cluster.fixture.CapturedNodeLog;
import dev.waypost.cluster.fixture.TestPeer;
import dev.waypost.cluster.folder.Vote;
import dev.waypost.cluster.log.ReplicatedEntry;
import dev.waypost.cluster.peer.PeerLink;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.segment.Segment;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RaftTest {
    @RegisterExtension
    static final CapturedNodeLog log = new CapturedNodeLog();

    private final List<RaftOnlyNode> nodes = new ArrayList<>();

    @BeforeEach
    void start() throws IOException {
        SortedMap<String, NodeAddress> members = new TreeMap<>();
        Stream.of("a", "b", "c").forEach(name -> members.put(name, TestPeer.freeAddress()));
        for (String name : members.keySet()) {
            nodes.add(new RaftOnlyNode(name, members));
            nodes.get(nodes.size() - 1).start();
        }
    }

    @AfterEach
    void stop() {
        nodes.forEach(RaftOnlyNode::stop);
        nodes.forEach(node -> assertThat(node.failures).as(node.name).isEmpty());
    }

    @Test
    void aLeaderWhoseDiskHangsIsReplacedAndKnowsItsSuccessor() {
        RaftOnlyNode hung = leaderAmong(nodes);
        confirm(hung, "before");
        hung.disk.holdSyncs(true);
        hung.publish("in flight");

        RaftOnlyNode next = leaderAmong(without(hung));
        confirm(next, "after");
        log.awaitLine("its disk is far slower");
        eventually().until(hung.raft::leader, next.name::equals);

        hung.disk.holdSyncs(false);
        expectEverywhere("before", "in flight", "after");
    }

    @Test
    void aFollowerWhoseDiskHangsStopsNobodyAndCatchesUpFromTheFiles() {
        RaftOnlyNode leader = leaderAmong(nodes);
        long term = leader.raft.leadingTerm();
        RaftOnlyNode hung = without(leader).get(0);
        hung.disk.holdSyncs(true);
        String[] texts =
                IntStream.range(0, 20).mapToObj(i -> i + " ".repeat(400_000)).toArray(String[]::new);
        Stream.of(texts).forEach(text -> confirm(leader, text));
        assertThat(leader.raft.leadingTerm()).isEqualTo(term);
        assertThat(leader.raft.lagOf(hung.name)).isGreaterThanOrEqualTo(texts.length);

        hung.disk.holdSyncs(false);
        expectEverywhere(texts);
    }

    @Test
    void whenAllNodesLosePowerEveryConfirmedBatchAndEveryVoteIsKept() throws IOException {
        List<String> confirmed = new ArrayList<>();
        for (int cut = 0; cut < 2; cut++) {
            RaftOnlyNode leader = leaderAmong(nodes);
            Vote vote = new Vote(leader.raft.leadingTerm(), leader.name);
            List<String> released = leader.publish("first of " + cut);
            for (int i = 0; released.size() < 40; i++) {
                int least = i - 4;
                leader.publish(cut + "-" + i + " ".repeat(500));
                eventually().pollInterval(Duration.ofMillis(1)).until(() -> released.size() > least);
            }
            nodes.forEach(node -> node.disk.losePower());
            nodes.forEach(RaftOnlyNode::stop);
            nodes.forEach(node -> node.failures.clear());
            confirmed.addAll(released);

            nodes.forEach(node -> node.disk.restorePower());
            assertThat(nodes).filteredOn(node -> node.files.vote().equals(vote)).hasSizeGreaterThan(1);
            // The two others must be enough.
            for (RaftOnlyNode node : without(leader)) {
                node.start();
            }
            assertThat(committedIn(leaderAmong(nodes).log)).containsSubsequence(confirmed);
            leader.start();
        }
    }

    @Test
    void anEntryThatArrivesAgainDuringAWriteThatThenFailsIsNotAcknowledged() {
        RaftOnlyNode leader = leaderAmong(nodes);
        RaftOnlyNode follower = without(leader).get(0);
        without(leader).get(1).stop();
        confirm(leader, "kept");
        follower.disk.holdSyncs(true);
        long lastIndex = leader.log.lastIndex();
        List<String> confirmed = leader.publish("on one disk");
        eventually().until(() -> leader.log.lastIndex() > lastIndex || !leader.leads());

        follower.acceptedLinks.forEach(PeerLink::close);
        // The leader sends it again within a heartbeat of having a new link.
        eventually()
                .during(Duration.ofMillis(3 * RaftTiming.HEARTBEAT_MILLIS))
                .until(() -> leader.raft.isReachable(follower.name) || !leader.leads());
        follower.disk.losePower();

        eventually().until(() -> !leader.leads());
        assertThat(confirmed).doesNotContain("on one disk");
        follower.stop();
        follower.failures.clear();
    }

    @Test
    void aLeaderAloneConfirmsItselfWhileANewcomerIsAwaited() throws Exception {
        RaftOnlyNode leader = leaderAmong(nodes);
        RaftOnlyNode newcomer = without(leader).get(0);
        SortedMap<String, NodeAddress> two = leader.raft.members();
        two.remove(without(leader).get(1).name);
        leader.raft.setMembers(two).get();
        leader.raft.setMembers(Map.of(leader.name, two.get(leader.name))).get();

        // The library confirms a lone leader under a lock that adding a node needs.
        CompletableFuture<Void> added = leader.raft.setMembers(two);
        while (!added.isDone()) {
            leader.raft.barrier().get();
        }
        added.get();
        assertThat(leader.raft.members()).containsKey(newcomer.name);
    }

    @Test
    void aHandOverWaitsForASuccessorThatIsRecoveringAndNotForOneThatIsLost() throws Exception {
        RaftOnlyNode leader = leaderAmong(nodes);
        List<RaftOnlyNode> followers = without(leader);
        List<CompletableFuture<Boolean>> ready = new ArrayList<>();
        for (RaftOnlyNode follower : followers) {
            follower.isBrokerReady = false;
            eventually().until(() -> leader.raft.isReachable(follower.name) && !leader.raft.isReady(follower.name));
            ready.add(leader.raft.whenReady(follower.name));
        }
        confirm(leader, "meanwhile");
        assertThat(ready).noneMatch(CompletableFuture::isDone);

        followers.get(0).isBrokerReady = true;
        assertThat(ready.get(0).get()).isTrue();
        followers.get(1).stop();
        assertThat(ready.get(1).get()).isFalse();
    }

    @Test
    void aDeposedLeadersUncommittedTailIsCutOff() throws IOException {
        RaftOnlyNode deposed = leaderAmong(nodes);
        confirm(deposed, "kept");
        without(deposed).forEach(RaftOnlyNode::stop);
        long lastIndex = deposed.log.lastIndex();
        deposed.publish("never committed");
        // Unless the machine is so slow that it has resigned first.
        eventually().until(() -> deposed.log.lastIndex() > lastIndex || !deposed.leads());
        deposed.stop();

        for (RaftOnlyNode node : without(deposed)) {
            node.start();
        }
        confirm(leaderAmong(nodes), "later");
        deposed.start();
        expectEverywhere("kept", "later");
    }

    @Test
    void anEntryThatIsDamagedOnTheLeaderIsNotSentAndTheFollowerAsksForASnapshot() throws IOException {
        RaftOnlyNode leader = leaderAmong(nodes);
        RaftOnlyNode behind = without(leader).get(0);
        behind.stop();
        long address = leader.log.committed().address();
        confirm(leader, "damaged");
        // It pushes the other out of memory.
        confirm(leader, " ".repeat(2 * ReplicatedEntry.MAX_BYTES));
        Segment segment = leader.log.files().segments().unpackedAt(address, address + 1);
        try (DiskFile file = leader.disk.disk.open(segment.fileName())) {
            file.write(segment.filePosition(address) + 52, ByteBuffer.wrap(new byte[] {0}));
        }

        behind.start();
        eventually().until(behind.raft::leaderRequiringSnapshot, leader.name::equals);
        assertThat(committedIn(behind.log)).isEmpty();
    }

    @Test
    void aNodeThatIsRemovedLearnsOfItWhetherItIsRunningOrAway() throws Exception {
        RaftOnlyNode leader = leaderAmong(nodes);
        RaftOnlyNode away = without(leader).get(0);
        RaftOnlyNode running = without(leader).get(1);
        away.stop();
        SortedMap<String, NodeAddress> members = leader.raft.members();
        for (RaftOnlyNode removed : List.of(away, running)) {
            members.remove(removed.name);
            leader.raft.setMembers(members).get();
        }
        away.start();

        eventually().until(() -> running.raft.isRemoved() && away.raft.isRemoved());
        assertThat(leader.raft.isRemoved()).isFalse();
        confirm(leader, "alone");
    }

    @Test
    void aBatchThatIsLargerThanAFrameIsReplicated() {
        String large = "x".repeat(PeerLink.MAX_FRAME_BYTES + 1);
        confirm(leaderAmong(nodes), large);

        expectEverywhere(large);
    }

    private static RaftOnlyNode leaderAmong(List<RaftOnlyNode> candidates) {
        return eventually()
                .until(() -> candidates.stream().filter(RaftOnlyNode::leads).findFirst(), Optional::isPresent)
                .orElseThrow();
    }

    private static void confirm(RaftOnlyNode leader, String text) {
        List<String> confirmed = leader.publish(text);
        eventually().pollInterval(Duration.ofMillis(5)).until(() -> confirmed.contains(text));
    }

    private void expectEverywhere(String... texts) {
        for (RaftOnlyNode node : nodes) {
            eventually()
                    .alias(node.name + " has them")
                    .until(() -> committedIn(node.log).equals(List.of(texts)));
        }
    }

    private List<RaftOnlyNode> without(RaftOnlyNode one) {
        return nodes.stream().filter(node -> !node.equals(one)).toList();
    }
}
