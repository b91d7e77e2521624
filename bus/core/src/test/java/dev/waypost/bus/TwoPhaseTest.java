package dev.waypost.bus;

import static dev.waypost.bus.BusFixture.next;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AMQP;
import dev.waypost.bus.Checker.Question;
import dev.waypost.bus.Checker.Verdict;
import dev.waypost.bus.fixture.TcpProxy;
import dev.waypost.junit.WaypostExtension;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TwoPhaseTest {
    private static final Duration NEVER = Duration.ofDays(1);
    private static final Duration SOON = Duration.ofMillis(300);

    @RegisterExtension
    static final WaypostExtension WAYPOST = WaypostExtension.create();

    @RegisterExtension
    final BusFixture fixture = new BusFixture(WAYPOST::amqpUri);

    private BlockingQueue<String> received;

    @BeforeEach
    void subscribe() {
        received = BusFixture.collect(fixture.bus(), "orders", "billing");
    }

    @Test
    void onlyWhatIsCommittedArrives() throws Exception {
        var bus = busWithChecker(NEVER, question -> Verdict.UNKNOWN);
        var dropped = bus.prepare("shop", "order-1", order("dropped"));
        var retried = bus.prepare("shop", "order-1", order("first"), order("second"));
        bus.publish(order("plain"));
        assertThat(next(received)).isEqualTo("plain");

        assertThat(dropped.rollBack()).isTrue();
        assertThat(retried.commit()).isTrue();

        assertThat(List.of(next(received), next(received))).containsExactly("first", "second");
        assertThatThrownBy(dropped::commit).isInstanceOf(BusException.class).hasMessageContaining("was rolled back");
    }

    @Test
    void anotherInstanceAnswersForOneThatHasGoneAndIsAskedUntilItIsCertain() throws Exception {
        var gone = busWithChecker(SOON, question -> Verdict.UNKNOWN);
        var failed = gone.prepare("shop", "order:failed", order("failed"));
        var saved = gone.prepare("shop", "order:saved", order("saved"));
        gone.close();

        var questions = new CopyOnWriteArrayList<Question>();
        var successor = busWithChecker(SOON, question -> {
            questions.add(question);
            if (question.id().equals(failed.id())) {
                return Verdict.ROLL_BACK;
            }
            return switch ((int) questions.stream()
                    .filter(asked -> asked.id().equals(saved.id()))
                    .count()) {
                case 1 -> throw new SQLException("The database is down");
                case 2 -> Verdict.UNKNOWN;
                default -> Verdict.COMMIT;
            };
        });

        assertThat(next(received)).isEqualTo("saved");
        assertThat(questions).map(Question::reference).containsOnly("order:saved", "order:failed");
        assertThat(questions).anyMatch(question -> question.count() >= 3);
        assertRolledBack(failed.id());
        successor.publish(order("last"));
        assertThat(next(received)).isEqualTo("last");
    }

    @Test
    void aCommitThatMeetsAnOutageIsLeftToTheChecker() throws Exception {
        var proxy = fixture.closeLater(new TcpProxy(WAYPOST.amqpUri()));
        var cutOff = fixture.bus(fixture.builder().broker(proxy.uri())).start();
        cutOff.checker("shop", SOON, question -> Verdict.UNKNOWN);
        var prepared = cutOff.prepare("shop", "order-1", order("saved"));
        proxy.cut();

        assertThat(prepared.commit()).isFalse();

        busWithChecker(SOON, question -> Verdict.COMMIT);
        assertThat(next(received)).isEqualTo("saved");
    }

    @Test
    void aPrepareThatFailsHalfwayRollsBackWhatItHadSent() throws Exception {
        var asked = new CopyOnWriteArrayList<String>();
        var waiting = fixture.bus(fixture.builder().interceptor(new Interceptor() {
                    @Override
                    public void publish(Message message, Consumer<Message> next) {
                        next.accept(message);
                        BusFixture.await().until(() -> !asked.isEmpty());
                    }
                }))
                .start();
        waiting.checker("shop", Duration.ofMillis(1), question -> {
            asked.add(question.id());
            return Verdict.UNKNOWN;
        });

        assertThatThrownBy(() -> waiting.prepare("shop", "order-1", order("held"), Message.of("unheard", "m")))
                .hasMessageContaining("No subscriber");

        assertRolledBack(asked.get(0));
    }

    @Test
    void aMistakeIsRefusedByName() {
        var bus = busWithChecker(NEVER, question -> Verdict.UNKNOWN);
        var unstarted = fixture.bus(fixture.builder());
        unstarted.checker("shop", question -> Verdict.UNKNOWN);

        assertThatThrownBy(() -> bus.prepare("shpo", "a", order("m"))).hasMessageContaining("no checker 'shpo'");
        assertThatThrownBy(() -> bus.prepare("shop", "a")).hasMessageContaining("no message");
        assertThatThrownBy(() -> bus.prepare("shop", "a".repeat(201), order("m")))
                .hasMessageContaining("reference");
        assertThatThrownBy(() -> bus.checker("shop", question -> Verdict.UNKNOWN))
                .hasMessageContaining("already");
        assertThatThrownBy(() -> unstarted.prepare("shop", "a", order("m"))).hasMessageContaining("not running");
    }

    private Bus busWithChecker(Duration timeout, Checker checker) {
        var bus = fixture.bus(fixture.builder());
        bus.checker("shop", timeout, checker);
        return bus.start();
    }

    private static Message order(String payload) {
        return Message.of("orders", payload);
    }

    private void assertRolledBack(String id) throws Exception {
        var channel = fixture.channel();
        channel.confirmSelect();
        var properties = new AMQP.BasicProperties.Builder().headers(Map.of("x-prepare", id));
        channel.basicPublish("waypost.control", "commit", properties.build(), new byte[0]);
        assertThatThrownBy(channel::waitForConfirmsOrDie).hasMessageContaining("was rolled back");
    }
}
