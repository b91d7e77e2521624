package dev.waypost.behaviour;

import static dev.waypost.fixture.ChannelActions.drain;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import dev.waypost.fixture.TestBroker;
import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.lifecycle.AfterProperty;

class TopicPatternsTest {
    private final TestBroker broker = new TestBroker();

    @AfterProperty
    void stop() throws Exception {
        broker.stop();
    }

    @Property(tries = 150)
    void aKeyIsRoutedOnceIfAnyPatternMatchesIt(
            @ForAll("patterns") List<List<String>> patterns, @ForAll("keys") List<List<String>> keys) throws Exception {
        Channel channel = broker.channel();
        String queue = channel.queueDeclare().getQueue();
        for (List<String> pattern : patterns) {
            channel.queueBind(queue, "amq.topic", String.join(".", pattern));
        }
        List<String> expected = new ArrayList<>();
        for (List<String> words : keys) {
            String key = String.join(".", words);
            channel.basicPublish("amq.topic", key, null, key.getBytes(UTF_8));
            if (patterns.stream().anyMatch(pattern -> matches(pattern, words))) {
                expected.add(key);
            }
        }

        assertThat(drain(channel, queue)).isEqualTo(expected);
        channel.getConnection().close();
    }

    @Provide
    Arbitrary<List<List<String>>> patterns() {
        return wordsOf("a", "b", "", "*", "#").list().ofMinSize(1).ofMaxSize(3);
    }

    @Provide
    Arbitrary<List<List<String>>> keys() {
        return wordsOf("a", "b", "", "*").list().ofSize(20);
    }

    /** A single empty word cannot be told from no word. */
    private static Arbitrary<List<String>> wordsOf(String... words) {
        return Arbitraries.of(words).list().ofMaxSize(4).filter(list -> !list.equals(List.of("")));
    }

    private static boolean matches(List<String> pattern, List<String> key) {
        if (pattern.isEmpty()) {
            return key.isEmpty();
        }
        String first = pattern.get(0);
        if (first.equals("#")) {
            return matches(rest(pattern), key) || (!key.isEmpty() && matches(pattern, rest(key)));
        }
        return !key.isEmpty() && (first.equals("*") || first.equals(key.get(0))) && matches(rest(pattern), rest(key));
    }

    private static List<String> rest(List<String> words) {
        return words.subList(1, words.size());
    }
}
