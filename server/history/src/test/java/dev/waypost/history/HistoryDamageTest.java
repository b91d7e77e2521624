package dev.waypost.history;

import static dev.waypost.engine.harness.TestMessages.messageWithId;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.harness.TestClient;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.FileFormat;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class HistoryDamageTest {
    private static final int COUNT = 40;

    private final TestHistory fixture = new TestHistory(Long.MAX_VALUE);

    @BeforeEach
    void fillSomeSegments() {
        TestClient client = fixture.broker.connect();
        client.declare("q");
        for (int i = 0; i < COUNT; i++) {
            client.publish(messageWithId("m" + i, "q", "x".repeat(1000), TestHistory.NO_HEADERS));
            client.drain("q");
        }
        fixture.history().index();
    }

    @Test
    void aFlippedBitAnywhereInASearchFileCostsNoResult() {
        String name = fixture.files(".search").get(0);
        for (long position = 0; position < sizeOf(name); position += 7) {
            flip(name, position);
            fixture.crash();

            assertThat(fixture.traceOf("m0").ref()).isPositive();
            assertThat(fixture.files(".search")).contains(name);
        }
    }

    @Test
    void aTableThatWasGarbageCollectedIsReadAndCheckedAgain() {
        String name = fixture.files(".search").get(0);
        flip(name, FileFormat.HEADER_BYTES);
        long damaged = byteAt(name, FileFormat.HEADER_BYTES);

        System.gc();

        assertThat(fixture.traceOf("m0").ref()).isPositive();
        assertThat(byteAt(name, FileFormat.HEADER_BYTES)).as("made again").isEqualTo(damaged ^ 1);
    }

    @Test
    void aSegmentIsIndexedAroundItsDamage() {
        fixture.files(".search").forEach(fixture.broker.disk()::delete);
        fixture.broker.disk().syncFolder();
        flip(fixture.files(".log").get(1), 500);
        fixture.crash();

        assertThat(fixture.ids(null, null)).hasSize(COUNT - 1).doesNotContain("m3");
    }

    @Test
    void damageThatASearchMeetsCostsOnlyTheMessageThatItHit() {
        String name = fixture.files(".log").get(1);
        flip(name, 500);

        assertThat(fixture.ids(null, null)).hasSize(COUNT - 1).doesNotContain("m3");
    }

    private long sizeOf(String name) {
        try (DiskFile file = fixture.broker.disk().open(name)) {
            return file.size();
        }
    }

    private long byteAt(String name, long position) {
        try (DiskFile file = fixture.broker.disk().open(name)) {
            return file.read(position, 1).get();
        }
    }

    private void flip(String name, long position) {
        try (DiskFile file = fixture.broker.disk().open(name)) {
            file.write(position, ByteBuffer.wrap(new byte[] {
                (byte) (file.read(position, 1).get() ^ 1)
            }));
            file.sync();
        }
    }
}
