package dev.waypost.cluster;

import static dev.waypost.cluster.fixture.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import dev.waypost.cluster.fixture.NodeHttpClient;
import dev.waypost.cluster.fixture.SharedCluster;
import dev.waypost.cluster.fixture.TestNode;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class JobFailoverTest extends SharedCluster {
    private static final int COUNT = 8000;

    @Test
    void aNewLeaderGoesOnWithAJobAndSendsNothingTwice() throws Exception {
        TestNode leader = cluster.leader();
        Channel channel = leader.channel();
        channel.queueDeclare("resent", true, false, false, Map.of());
        channel.queueDeclare("original", true, false, false, Map.of());
        channel.confirmSelect();
        for (int i = 0; i < COUNT; i++) {
            channel.basicPublish("", "original", null, new byte[0]);
        }
        channel.waitForConfirmsOrDie();
        Map<String, Object> request = Map.of("filter", Map.of("queue", "original"), "queue", "resent", "dry_run", true);
        String job = "/api/jobs/"
                + leader.api()
                        .post("/api/messages/%2F/resend", request)
                        .ok()
                        .get("id")
                        .asText();
        awaitDone(job);

        FutureTask<NodeHttpClient.Answer> unanswered =
                new FutureTask<>(() -> leader.api().post(job + "/confirm", Map.of()));
        new Thread(unanswered).start();
        eventually().pollInterval(Duration.ofMillis(1)).until(() -> channel.messageCount("resent") > 0);
        leader.stop();

        awaitDone(job);
        assertThat(cluster.leader()
                        .api()
                        .post(job + "/confirm", Map.of())
                        .ok()
                        .get("done")
                        .asInt())
                .isEqualTo(COUNT);
        assertThat(cluster.leader().channel().messageCount("resent")).isEqualTo(COUNT);
    }

    private void awaitDone(String job) {
        eventually()
                .until(() -> cluster.leader()
                        .api()
                        .get(job)
                        .ok()
                        .get("state")
                        .asText()
                        .equals("done"));
    }
}
