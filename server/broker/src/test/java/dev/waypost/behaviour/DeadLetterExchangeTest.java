package dev.waypost.behaviour;

import static dev.waypost.fixture.ChannelActions.declare;
import static dev.waypost.fixture.ChannelActions.drain;
import static dev.waypost.fixture.ChannelActions.properties;
import static dev.waypost.fixture.ChannelActions.send;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import dev.waypost.fixture.RecordingConsumer;
import dev.waypost.fixture.TestBroker;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeadLetterExchangeTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker();

    private Channel channel;

    @BeforeEach
    void connect() throws Exception {
        channel = broker.channel();
    }

    @ParameterizedTest
    @CsvSource({
        "x-max-length,2,drop-head,bb cc,aa,true",
        "x-max-length,2,reject-publish,aa bb,'',false",
        "x-max-length,2,reject-publish-dlx,aa bb,cc,false",
        "x-max-length-bytes,4,drop-head,bb cc,aa,true",
        "x-max-length-bytes,4,reject-publish,aa bb,'',false",
        "x-max-length-bytes,4,reject-publish-dlx,aa bb,cc,false"
    })
    void aFullQueueFollowsItsOverflowMode(
            String limit, int value, String mode, String kept, String dead, boolean allConfirmed) throws Exception {
        declare(channel, "dead", Map.of());
        declareDeadLetteringTo("q", "dead", Map.of(limit, value, "x-overflow", mode));
        channel.confirmSelect();

        send(channel, "q", "aa", "bb", "cc");

        assertThat(channel.waitForConfirms()).isEqualTo(allConfirmed);
        assertThat(String.join(" ", drain(channel, "q"))).isEqualTo(kept);
        assertThat(String.join(" ", drain(channel, "dead"))).isEqualTo(dead);
    }

    @Test
    void anExpiredMessageTellsWhereAndWhyItDied() throws Exception {
        declare(channel, "dead", Map.of());
        declareDeadLetteringTo("q", "dead", Map.of("x-message-ttl", 3_600_000));

        channel.basicPublish("", "q", properties().expiration("1").build(), null);

        AMQP.BasicProperties letter =
                new RecordingConsumer(channel, "dead").awaitDeliveries(1).get(0).getProperties();
        assertThat(letter.getExpiration()).isNull();
        assertThat(deaths(letter, "queue", "reason", "count", "exchange", "routing-keys", "original-expiration"))
                .containsExactly("q expired 1  [q] 1");
        assertThat(letter.getHeaders().get("x-first-death-reason")).hasToString("expired");
    }

    @Test
    void aRetryLoopThroughAWaitingQueueCountsItsRounds() throws Exception {
        declareDeadLetteringTo("work", "wait", Map.of());
        declareDeadLetteringTo("wait", "work", Map.of("x-message-ttl", 1));
        RecordingConsumer consumer = new RecordingConsumer(channel, "work");
        send(channel, "work", "job");

        for (int round = 1; round <= 3; round++) {
            consumer.awaitDeliveries(round);
            channel.basicReject(round, false);
        }

        AMQP.BasicProperties letter = consumer.awaitDeliveries(4).get(3).getProperties();
        assertThat(deaths(letter, "queue", "reason", "count")).containsExactly("wait expired 3", "work rejected 3");
        assertThat(letter.getHeaders().get("x-first-death-queue")).hasToString("work");
        assertThat(letter.getHeaders().get("x-last-death-queue")).hasToString("wait");
    }

    @Test
    void aCycleWithoutARejectionEnds() throws Exception {
        declare(channel, "q", Map.of("x-max-length", 1, "x-dead-letter-exchange", "amq.fanout"));
        declare(channel, "witness", Map.of());
        channel.queueBind("q", "amq.fanout", "");
        channel.queueBind("witness", "amq.fanout", "");

        send(channel, "q", "old", "new");

        assertThat(drain(channel, "q")).containsExactly("new");
        assertThat(deaths(channel.basicGet("witness", true).getProps(), "reason"))
                .containsExactly("maxlen");
        assertThat(drain(channel, "witness")).isEmpty();
    }

    @Test
    void aDeadLetterEntersAFullQueueThatRejectsPublishes() throws Exception {
        declare(channel, "dead", Map.of("x-max-length", 1, "x-overflow", "reject-publish"));
        declareDeadLetteringTo("q", "dead", Map.of("x-max-length", 0));

        send(channel, "q", "a", "b");

        assertThat(drain(channel, "dead")).containsExactly("a", "b");
    }

    private void declareDeadLetteringTo(String queue, String next, Map<String, Object> more) throws IOException {
        Map<String, Object> all = new HashMap<>(more);
        all.put("x-dead-letter-exchange", "");
        all.put("x-dead-letter-routing-key", next);
        declare(channel, queue, all);
    }

    /** The given fields of each entry of {@code x-death}. */
    private static List<String> deaths(AMQP.BasicProperties letter, String... fields) {
        return ((List<?>) letter.getHeaders().get("x-death"))
                .stream()
                        .map(death -> Stream.of(fields)
                                .map(field -> String.valueOf(((Map<?, ?>) death).get(field)))
                                .collect(Collectors.joining(" ")))
                        .toList();
    }
}
