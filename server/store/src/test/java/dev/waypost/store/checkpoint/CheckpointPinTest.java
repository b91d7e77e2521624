package dev.waypost.store.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.store.TestStore;
import dev.waypost.store.index.IndexEntry;
import dev.waypost.store.segment.Extent;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CheckpointPinTest {
    private static final Retention SIZE_ONLY = new Retention(0, Long.MAX_VALUE);

    private static final int BACKLOG = 1500;

    private final TestStore live = new TestStore(SIZE_ONLY, 1);
    private int published;

    @Test
    void aCopyHasThePinnedBacklogAlthoughItIsConsumedAndCompactedMeanwhile() throws IOException {
        publish();
        TestStore copy = new TestStore(SIZE_ONLY, 2);
        copy.disk().list().forEach(copy.disk()::delete);
        List<Integer> segmentsLeft = new ArrayList<>();
        List<String> pinnedSegments = live.files(".log");
        try (CheckpointPin pin = pin()) {
            pin.copyTo((name, sizeBytes, content) -> {
                replaceBacklog();
                byte[] bytes = content.readAllBytes();
                copy.disk().writeAtomically(name, file -> file.write(0, ByteBuffer.wrap(bytes)));
                segmentsLeft.add((int) live.files(".log").stream()
                        .filter(pinnedSegments::contains)
                        .count());
            });
        }

        copy.open();
        List<String> bodies = new ArrayList<>();
        copy.index().readAll(entry -> bodies.add(new String(copy.store().blobs().read(entry.extent()), UTF_8)));
        assertThat(bodies)
                .isEqualTo(IntStream.range(0, BACKLOG)
                        .mapToObj(CheckpointPinTest::body)
                        .toList());
        assertThat(segmentsLeft)
                .as("each segment is given up once it has been copied")
                .startsWith(pinnedSegments.size())
                .endsWith(3, 2, 1);
    }

    @Test
    void whatAnAbandonedCopyHeldIsReclaimed() {
        publish();
        CheckpointPin pin = pin();
        live.index().clear();
        live.checkpoint(List.of());
        live.checkpoint(List.of());
        assertThat(live.files(".log")).hasSizeGreaterThan(3);
        assertThat(live.files(".pages")).hasSize(1);

        pin.close();
        live.runUntilIdle();
        live.advanceMillis(1000);
        live.checkpoint(List.of());
        assertThat(live.files(".log")).hasSize(1);
        assertThat(live.files(".pages")).isEmpty();
    }

    private CheckpointPin pin() {
        CheckpointPin pin = live.store().checkpointer().pin();
        live.runUntilIdle();
        assertThat(live.store().checkpointer().dueAtMillis(0)).isZero();
        live.checkpoint(List.of());
        return pin;
    }

    /** With two checkpoints between, the new entries would take the old ones' pages. */
    private void replaceBacklog() {
        live.index().clear();
        for (int i = 0; i < 2; i++) {
            live.advanceMillis(1000);
            live.checkpoint(List.of());
        }
        publish();
    }

    private void publish() {
        for (int i = 0; i < BACKLOG; i++) {
            Extent blob = live.store().journal().appendBlob(body(published++).getBytes(UTF_8));
            live.index().append(new IndexEntry(blob, 0, false, IndexEntry.NO_KEY));
        }
        live.write();
    }

    private static String body(int number) {
        return "the message with number " + number;
    }
}
