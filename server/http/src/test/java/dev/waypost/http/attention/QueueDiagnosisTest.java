package dev.waypost.http.attention;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.view.QueueView;
import dev.waypost.http.attention.Problem.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class QueueDiagnosisTest {
    private static final long NOW_MILLIS = 10_000_000;

    @Test
    void aQueueWithoutAConsumerIsNamedOnceItsBacklogIsLargeOldOrGrowing() {
        assertThat(problems(5, 0, 2, 0)).isEmpty();
        assertThat(problems(30_000, 0, 2, 0))
                .extracting(Problem::text)
                .containsExactly("No consumer; 30,000 waiting, the oldest for 2 s");
        assertThat(problems(5, 0, 31, 0)).extracting(Problem::kind).containsExactly(Kind.NO_CONSUMER);
        assertThat(problems(50, 0, 2, 1)).extracting(Problem::kind).containsExactly(Kind.NO_CONSUMER);
    }

    @Test
    void aQueueWithConsumersIsNamedOnceItGrowsOrIsFarBehind() {
        assertThat(problems(30_000, 1, 60, 0)).isEmpty();
        assertThat(problems(400, 1, 4, 10))
                .extracting(Problem::text)
                .containsExactly("Consumers do not keep up; 400 waiting, growing by 600 a minute, the oldest for 4 s");
        assertThat(problems(1, 1, 600, 0))
                .extracting(Problem::text)
                .containsExactly("Behind; 1 waiting, the oldest for 10 min");
    }

    @Test
    void undecidedMessagesAreNoBacklogUnderEitherNameOfTheirQueue() {
        assertThat(problems("waypost.undecided", 5, 0, 31, 0)).isEmpty();
        assertThat(problems("amq.kept.waypost.undecided", 5, 0, 31, 0)).isEmpty();
    }

    @Test
    void problemsRankByTierAndThenByMessageCount() {
        List<Problem> worstFirst = List.of(
                new Problem(Kind.LOW_DISK, null, null, 0, ""),
                new Problem(Kind.ALARM, "/", "z", 0, ""),
                new Problem(Kind.NODE_UNREACHABLE, null, "b", 0, ""),
                new Problem(Kind.GROWING, "/", "y", 30_000, ""),
                new Problem(Kind.DEAD_LETTERS, "/", "x", 40, ""),
                new Problem(Kind.NO_CONSUMER, "/", "a", 1, ""),
                new Problem(Kind.UNROUTABLE_EARLIER, "/", "a", 1_000_000, ""));
        List<Problem> shuffled = new ArrayList<>(worstFirst);
        Collections.shuffle(shuffled, new Random(1));

        assertThat(shuffled.stream().sorted(Problem.WORST_FIRST)).containsExactlyElementsOf(worstFirst);
    }

    @Test
    void theAlertRuleLeavesOutTheSameBroadcastsAsTheOverview() throws IOException {
        assertThat(Files.readString(Path.of("../../monitoring/alerts.yml")))
                .contains("exchange!~\"" + UnroutableDiagnosis.BROADCASTS + "\"");
    }

    private static List<Problem> problems(long ready, int consumers, long oldestSeconds, double growthPerSecond) {
        return problems("orders", ready, consumers, oldestSeconds, growthPerSecond);
    }

    private static List<Problem> problems(
            String name, long ready, int consumers, long oldestSeconds, double growthPerSecond) {
        var declaration = new QueueDeclaration(name, true, false, false, FieldTable.EMPTY);
        long enteredAtMillis = NOW_MILLIS - oldestSeconds * 1000;
        var queue = new QueueView(
                1,
                0,
                true,
                true,
                null,
                0,
                "/",
                declaration,
                null,
                null,
                ready,
                0,
                0,
                0,
                0,
                0,
                null,
                0,
                0,
                consumers,
                enteredAtMillis,
                null);
        return new QueueDiagnosis(queue, growthPerSecond, NOW_MILLIS).problems().toList();
    }
}
