package dev.waypost.behaviour;

import static dev.waypost.fixture.ChannelActions.declare;
import static dev.waypost.fixture.ChannelActions.drain;
import static dev.waypost.fixture.ChannelActions.properties;
import static dev.waypost.fixture.ChannelActions.readyCount;
import static dev.waypost.fixture.CloseReason.closeReasonOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import dev.waypost.fixture.TestBroker;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RoutingTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker();

    private Channel channel;

    @BeforeEach
    void connect() throws Exception {
        channel = broker.channel();
    }

    @Test
    void directMatchesTheKeyAndFanoutEverything() throws Exception {
        bind("direct", "amq.direct", "a", Map.of());
        bind("fanout", "amq.fanout", "ignored", Map.of());

        route("amq.direct", "a", "b");
        route("amq.fanout", "a", "b");
        channel.queueUnbind("direct", "amq.direct", "a");
        route("amq.direct", "a");

        assertThat(drain(channel, "direct")).containsExactly("a");
        assertThat(drain(channel, "fanout")).containsExactly("a", "b");
    }

    @Test
    void headersMatchAllOrAnyWhateverTheWidthOfANumber() throws Exception {
        bind("all", "amq.headers", "", Map.of("x-match", "all", "size", 1, "色", "赤"));
        bind("any", "amq.headers", "", Map.of("x-match", "any", "size", 1, "色", "赤"));

        route("amq.headers", "both", Map.of("size", 1L, "色", "赤"));
        route("amq.headers", "one", Map.of("size", 2, "色", "赤"));
        route("amq.headers", "none", Map.of("size", "1"));

        assertThat(drain(channel, "all")).containsExactly("both");
        assertThat(drain(channel, "any")).containsExactly("both", "one");
    }

    @Test
    void aLoopOfExchangesDeliversOnce() throws Exception {
        channel.exchangeDeclare("inner", "fanout", false, false, true, null);
        channel.exchangeBind("inner", "amq.fanout", "");
        channel.exchangeBind("amq.fanout", "inner", "");
        bind("q", "inner", "", Map.of());
        bind("q", "inner", "again", Map.of());

        route("amq.fanout", "once");

        assertThat(drain(channel, "q")).containsExactly("once");
    }

    @Test
    void theAlternateExchangeTakesWhatHasNoRoute() throws Exception {
        channel.exchangeDeclare("x", "direct", false, false, Map.of("alternate-exchange", "amq.fanout"));
        bind("q", "x", "known", Map.of());
        bind("rest", "amq.fanout", "", Map.of());

        route("x", "known", "unknown");

        assertThat(drain(channel, "rest")).containsExactly("unknown");
    }

    @Test
    void anAutoDeleteExchangeGoesWithItsLastBinding() throws Exception {
        channel.exchangeDeclare("x", "direct", false, true, null);
        bind("a", "x", "", Map.of());
        bind("b", "x", "", Map.of());
        channel.queueDelete("a");
        channel.exchangeDeclarePassive("x");

        channel.queueUnbind("b", "x", "");

        assertThat(closeReasonOf(channel, () -> channel.exchangeDeclarePassive("x"))
                        .code())
                .isEqualTo(404);
    }

    @Test
    void ccAndBccAddKeysAndBccIsHidden() throws Exception {
        bind("copy", "amq.direct", "cc", Map.of());
        bind("blind", "amq.direct", "bcc", Map.of());

        route("amq.direct", "to", Map.of("CC", List.of("cc"), "BCC", List.of("bcc")));

        assertThat(drain(channel, "copy")).containsExactly("to");
        assertThat(channel.basicGet("blind", true).getProps().getHeaders()).containsOnlyKeys("CC");
    }

    @Test
    void theHashExchangeSharesKeysByWeightAndAlikeAfterARestart() throws Exception {
        channel.exchangeDeclare("x", "x-consistent-hash", true);
        bind("light", "x", "1", Map.of());
        bind("heavy", "x", "3", Map.of());
        String[] keys = IntStream.range(0, 800).mapToObj(i -> "key" + i).toArray(String[]::new);
        route("x", keys);
        List<String> light = drain(channel, "light");

        assertThat(light).hasSizeBetween(150, 250);
        assertThat(readyCount(channel, "heavy")).isEqualTo(keys.length - light.size());

        broker.restart();
        channel = broker.channel();
        route("x", keys);
        assertThat(drain(channel, "light")).isEqualTo(light);
    }

    @Test
    void onlyTheFirstBindingOfAQueueToTheHashExchangeCounts() throws Exception {
        channel.exchangeDeclare("x", "x-consistent-hash", true);
        bind("other", "x", "1", Map.of());
        bind("twice", "x", "1", Map.of());
        bind("twice", "x", "100", Map.of());
        String[] keys = IntStream.range(0, 200).mapToObj(i -> "key" + i).toArray(String[]::new);
        broker.restart();
        channel = broker.channel();

        route("x", keys);
        assertThat(drain(channel, "other")).hasSizeBetween(70, 130);

        channel.queueUnbind("twice", "x", "1");
        route("x", keys);
        assertThat(drain(channel, "other")).hasSizeLessThan(15);
    }

    @Test
    void theHashExchangeCanHashAHeaderInPlaceOfTheKey() throws Exception {
        channel.exchangeDeclare("x", "x-consistent-hash", true, false, Map.of("hash-header", "customer"));
        bind("a", "x", "1", Map.of());
        bind("b", "x", "1", Map.of());

        for (int i = 0; i < 30; i++) {
            route("x", "key" + i, Map.of("customer", 7));
        }

        assertThat(List.of(readyCount(channel, "a"), readyCount(channel, "b"))).containsExactlyInAnyOrder(0, 30);
    }

    @ParameterizedTest
    @ValueSource(strings = {"заказы", "注文", "طلبات", "आदेश", "📦"})
    void namesKeysAndHeadersMayBeInAnyScript(String word) throws Exception {
        channel.exchangeDeclare(word, "topic", true);
        bind(word, word, word + ".*", Map.of());
        route(word, word + "." + word, Map.of(word, word));
        assertThat(readyCount(channel, word)).isOne();

        broker.restart();
        GetResponse got = broker.channel().basicGet(word, true);

        assertThat(got.getEnvelope().getExchange()).isEqualTo(word);
        assertThat(got.getEnvelope().getRoutingKey()).isEqualTo(word + "." + word);
        assertThat(got.getProps().getHeaders().get(word)).hasToString(word);
    }

    private void bind(String queue, String exchange, String key, Map<String, Object> arguments) throws IOException {
        declare(channel, queue, Map.of());
        channel.queueBind(queue, exchange, key, arguments);
    }

    /** The body of each message is its key. */
    private void route(String exchange, String... keys) throws IOException {
        for (String key : keys) {
            route(exchange, key, Map.of());
        }
    }

    private void route(String exchange, String key, Map<String, Object> headers) throws IOException {
        channel.basicPublish(exchange, key, properties().headers(headers).build(), key.getBytes(UTF_8));
    }
}
