package dev.waypost.http.attention;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.queue.QueueDeclaration;
import dev.waypost.engine.view.QueueView;
import dev.waypost.http.attention.Concern.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class QueueConcernsTest {
    private static final long NOW_MILLIS = 10_000_000;

    @Test
    void aQueueWithoutAConsumerIsNamedOnceItsBacklogIsLargeOldOrGrowing() {
        assertThat(concerns(5, 0, 2, 0)).isEmpty();
        assertThat(concerns(30_000, 0, 2, 0))
                .extracting(Concern::text)
                .containsExactly("No consumer; 30,000 waiting, the oldest for 2 s");
        assertThat(concerns(5, 0, 31, 0)).extracting(Concern::kind).containsExactly(Kind.NO_CONSUMER);
        assertThat(concerns(50, 0, 2, 1)).extracting(Concern::kind).containsExactly(Kind.NO_CONSUMER);
    }

    @Test
    void aQueueWithConsumersIsNamedOnceItGrowsOrIsFarBehind() {
        assertThat(concerns(30_000, 1, 60, 0)).isEmpty();
        assertThat(concerns(400, 1, 4, 10))
                .extracting(Concern::text)
                .containsExactly("Consumers do not keep up; 400 waiting, growing by 600 a minute, the oldest for 4 s");
        assertThat(concerns(1, 1, 600, 0))
                .extracting(Concern::text)
                .containsExactly("Behind; 1 waiting, the oldest for 10 min");
    }

    @Test
    void harmIsWhatIsAtStakeAndThenHowManyMessages() {
        List<Concern> worstFirst = List.of(
                new Concern(Kind.LOW_DISK, null, null, 0, ""),
                new Concern(Kind.ALARM, "/", "z", 0, ""),
                new Concern(Kind.NODE_UNREACHABLE, null, "b", 0, ""),
                new Concern(Kind.GROWING, "/", "y", 30_000, ""),
                new Concern(Kind.DEAD_LETTERS, "/", "x", 40, ""),
                new Concern(Kind.NO_CONSUMER, "/", "a", 1, ""),
                new Concern(Kind.UNROUTABLE_EARLIER, "/", "a", 1_000_000, ""));
        List<Concern> shuffled = new ArrayList<>(worstFirst);
        Collections.shuffle(shuffled, new Random(1));

        assertThat(shuffled.stream().sorted(Concern.WORST_FIRST)).containsExactlyElementsOf(worstFirst);
    }

    @Test
    void theAlertRuleLeavesOutTheSameBroadcastsAsTheOverview() throws IOException {
        assertThat(Files.readString(Path.of("../../monitoring/alerts.yml")))
                .contains("exchange!~\"" + UnroutableConcerns.BROADCASTS + "\"");
    }

    private static List<Concern> concerns(long ready, int consumers, long oldestSeconds, double growthPerSecond) {
        var declaration = new QueueDeclaration("orders", true, false, false, FieldTable.EMPTY);
        long enteredAtMillis = NOW_MILLIS - oldestSeconds * 1000;
        var queue = new QueueView(
                1, "/", declaration, null, null, ready, 0, 0, 0, 0, 0, null, 0, 0, consumers, enteredAtMillis, null);
        return new QueueConcerns(queue, growthPerSecond, NOW_MILLIS).all().toList();
    }
}
