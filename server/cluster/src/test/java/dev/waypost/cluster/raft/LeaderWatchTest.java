package dev.waypost.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.broker.cluster.NodeAddress;
import dev.waypost.cluster.log.Members;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LeaderWatchTest {
    private final Map<String, Follower> followers = new TreeMap<>();
    private final List<String> candidates = new ArrayList<>();
    private final SortedMap<String, NodeAddress> members =
            new TreeMap<>(Map.of("leader", new NodeAddress("leader", 1)));

    @Test
    void whenTheLeadersLinksCloseTheLongestLogStandsAtOnceAndAlone() {
        follow("a", 7);
        follow("b", 8);
        followers.values().forEach(follower -> follower.watch.onLinkClosed("leader"));

        assertThat(candidates).containsExactly("b");
    }

    @Test
    void ofFourEqualLogsOnlyOneStandsInWhicheverOrderTheyNotice() {
        Stream.of("a", "b", "c", "d").forEach(name -> follow(name, 7));
        Stream.of("d", "c", "b", "a").forEach(name -> followers.get(name).watch.onLinkClosed("leader"));

        assertThat(candidates).containsExactly("a");
    }

    @Test
    void ofEqualLogsANodeWhoseBrokerIsRecoveringDoesNotStand() {
        follow("a", 7);
        follow("b", 7);
        followers.get("a").report = new LeaderWatch.Report("a", 1, 1, 7, false);
        followers.values().forEach(follower -> follower.watch.onLinkClosed("leader"));

        assertThat(candidates).containsExactly("b");
    }

    @Test
    void aMajorityWaitsOneTickForANodeThatDoesNotReport() {
        Stream.of("a", "b", "c", "d").forEach(name -> follow(name, 7));
        followers.remove("a");
        followers.values().forEach(follower -> follower.watch.onLinkClosed("leader"));
        assertThat(candidates).isEmpty();

        tick(1);
        assertThat(candidates).containsExactly("b");
    }

    @Test
    void oneFollowerThatLosesTheLeaderCausesNoElection() {
        follow("a", 8);
        follow("b", 7);
        followers.get("a").watch.onLinkClosed("leader");
        for (int i = 0; i < 100; i++) {
            followers.get("b").watch.onHeard("leader", 1);
            tick(1);
        }

        assertThat(candidates).isEmpty();
        assertThat(followers.get("a").watch.leader()).isNull();
        assertThat(followers.get("b").watch.leader()).isEqualTo("leader");
    }

    @Test
    void aSilentLeaderIsReplacedAfterASecond() {
        follow("a", 7);
        follow("b", 7);
        tick(9);
        assertThat(candidates).isEmpty();

        tick(1);
        assertThat(candidates).containsExactly("a");
    }

    @Test
    void aLateHeartbeatOfALeaderThatHasResignedIsIgnored() {
        follow("a", 7);
        follow("b", 7);
        followers.get("a").watch.onResigned("leader", 1);
        followers.get("a").watch.onHeard("leader", 1);
        followers.get("b").watch.onResigned("leader", 1);

        assertThat(candidates).containsExactly("a");
    }

    private void follow(String name, long lastIndex) {
        members.put(name, new NodeAddress(name, 1));
        followers.put(name, new Follower(name, lastIndex));
        followers.get(name).watch.onHeard("leader", 1);
    }

    private void tick(int count) {
        for (int i = 0; i < count; i++) {
            followers.values().forEach(follower -> follower.watch.tick(false));
        }
    }

    private final class Follower implements LeaderWatch.Host {
        final LeaderWatch watch;
        LeaderWatch.Report report;

        Follower(String name, long lastIndex) {
            watch = new LeaderWatch(name, this);
            report = new LeaderWatch.Report(name, 1, 1, lastIndex, true);
        }

        @Override
        public long currentTerm() {
            return 1;
        }

        @Override
        public Members members() {
            return new Members(members);
        }

        @Override
        public LeaderWatch.Report report() {
            return report;
        }

        @Override
        public void broadcast(LeaderWatch.Report own) {
            followers.values().stream()
                    .filter(other -> !other.equals(this))
                    .forEach(other -> other.watch.onReport(own));
        }

        @Override
        public void standForElection(long term) {
            candidates.add(report.node());
        }

        @Override
        public void onLeaderChanged() {}
    }
}
