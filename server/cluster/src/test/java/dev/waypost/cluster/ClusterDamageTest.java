package dev.waypost.cluster;

import static dev.waypost.cluster.fixture.TestCluster.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import dev.waypost.cluster.fixture.SharedCluster;
import dev.waypost.cluster.fixture.TestNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ClusterDamageTest extends SharedCluster {
    @Test
    void aMessageThatOneLeaderSetsAsideIsDeliveredByTheNext() throws Exception {
        Channel channel = cluster.leader().channel();
        channel.confirmSelect();
        channel.queueDeclare("orders", true, false, false, null);
        for (String body : List.of("the victim", "its neighbour")) {
            channel.basicPublish("", "orders", null, body.getBytes(ISO_8859_1));
        }
        channel.waitForConfirmsOrDie();
        TestNode damaged = cluster.follower();
        eventually().until(() -> {
            try (Stream<Path> files = Files.list(damaged.folder)) {
                return files.filter(file -> file.toString().endsWith(".log"))
                        .anyMatch(file -> flip(file, "the victim"));
            }
        });

        cluster.makeLeader(damaged);
        assertThat(takeFrom(damaged)).isEqualTo("its neighbour");

        TestNode intact = cluster.follower();
        cluster.makeLeader(intact);
        assertThat(takeFrom(intact)).isEqualTo("the victim");
    }

    private static String takeFrom(TestNode node) throws Exception {
        Channel channel = node.channel();
        return new String(
                eventually()
                        .until(() -> channel.basicGet("orders", true), Objects::nonNull)
                        .getBody(),
                ISO_8859_1);
    }

    /** Returns false while the file does not hold the text. */
    private static boolean flip(Path path, String text) {
        try (FileChannel file = FileChannel.open(path, StandardOpenOption.WRITE)) {
            int at = Files.readString(path, ISO_8859_1).indexOf(text);
            return at >= 0 && file.write(ByteBuffer.wrap(new byte[] {(byte) (text.charAt(0) ^ 1)}), at) == 1;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
