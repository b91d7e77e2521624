package dev.waypost.cluster.startup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.cluster.fixture.SharedCluster;
import dev.waypost.cluster.fixture.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StartupSettingsTest extends SharedCluster {
    private Path first;
    private Path second;
    private Path bad;

    @Override
    protected void configure(Path folder) throws IOException {
        first = Files.writeString(folder.resolve("first.json"), definitionsWithTag("first"));
        // Large enough to be sent in pieces.
        second = Files.writeString(folder.resolve("second.json"), " ".repeat(2 << 20) + definitionsWithTag("second"));
        bad = Files.writeString(folder.resolve("bad.json"), "{\"queues\": [{\"name\": \"q\", \"vhost\": \"none\"}]}");
        cluster.with(settings -> settings.definitions(first).virtualHost("shop"));
    }

    @Test
    void aFileIsImportedWhenANodeStartsWithAChangeAndAtNoOtherTime() throws IOException {
        TestNode one = cluster.followers().get(0);
        TestNode other = cluster.followers().get(1);
        assertThat(tagOn(one)).isEqualTo("first");
        one.api().delete("/api/users/app").ok();
        one.api().delete("/api/vhosts/shop").ok();

        cluster.makeLeader(other);
        restart(one, first);
        assertThat(one.api().get("/api/users/app").status()).isEqualTo(404);
        assertThat(one.api().get("/api/vhosts/shop").status()).isEqualTo(404);

        restart(one, second);
        assertThat(tagOn(one)).as("a follower's changed file").isEqualTo("second");

        one.api()
                .put("/api/users/app", Map.of("password_hash", "", "tags", "rotated"))
                .ok();
        restart(other, second);
        assertThat(tagOn(other))
                .as("the rest of a rolling change, and an election")
                .isEqualTo("rotated");
    }

    @Test
    void aBadFileStopsOnlyTheNodeThatHasIt() throws Exception {
        TestNode leader = cluster.leader();
        TestNode follower = cluster.follower();
        follower.stop();

        follower.start(settings -> settings.definitions(bad));

        assertThatThrownBy(follower.running()::awaitTermination)
                .hasMessageContaining("cannot import the definitions in " + bad + " of node " + follower.name)
                .hasMessageEndingWith("neither in the file nor in the broker");
        follower.stop();
        assertThat(cluster.leader()).isEqualTo(leader);
    }

    private void restart(TestNode node, Path definitions) {
        node.stop();
        node.start(settings -> settings.definitions(definitions));
        node.awaitReady();
    }

    private static String tagOn(TestNode node) throws IOException {
        return node.api().get("/api/users/app").ok().get("tags").get(0).asText();
    }

    private static String definitionsWithTag(String tag) {
        return "{\"users\": [{\"name\": \"app\", \"password_hash\": \"\", \"tags\": [\"%s\"]}]}".formatted(tag);
    }
}
