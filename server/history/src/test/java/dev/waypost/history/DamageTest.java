package dev.waypost.history;

import static dev.waypost.engine.harness.Samples.identified;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.harness.TestClient;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.FileFormat;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DamageTest {
    private static final int COUNT = 40;

    private final Archive archive = new Archive(Long.MAX_VALUE);

    @BeforeEach
    void fillSomeSegments() {
        TestClient client = archive.broker.connect();
        client.declare("q");
        for (int i = 0; i < COUNT; i++) {
            client.publish(identified("m" + i, "q", "x".repeat(1000), Archive.NO_HEADERS));
            client.drain("q");
        }
        archive.history().index();
    }

    @Test
    void aFlippedBitAnywhereInASearchFileCostsNoResult() {
        String name = archive.files(".search").get(0);
        for (long position = 0; position < sizeOf(name); position += 7) {
            flip(name, position);
            archive.crash();

            assertThat(archive.story("m0").ref()).isPositive();
            assertThat(archive.files(".search")).contains(name);
        }
    }

    @Test
    void aTableThatWasLetGoIsReadAndCheckedAgain() {
        String name = archive.files(".search").get(0);
        flip(name, FileFormat.HEADER_BYTES);
        long damaged = byteAt(name, FileFormat.HEADER_BYTES);

        System.gc();

        assertThat(archive.story("m0").ref()).isPositive();
        assertThat(byteAt(name, FileFormat.HEADER_BYTES)).as("made again").isEqualTo(damaged ^ 1);
    }

    @Test
    void aSegmentIsIndexedAroundItsDamage() {
        archive.files(".search").forEach(archive.broker.disk()::delete);
        archive.broker.disk().syncFolder();
        flip(archive.files(".log").get(1), 500);
        archive.crash();

        assertThat(archive.ids(null, null)).hasSize(COUNT - 1).doesNotContain("m3");
    }

    @Test
    void damageThatASearchMeetsCostsOnlyTheMessageThatItHit() {
        String name = archive.files(".log").get(1);
        flip(name, 500);

        assertThat(archive.ids(null, null)).hasSize(COUNT - 1).doesNotContain("m3");
    }

    private long sizeOf(String name) {
        try (DiskFile file = archive.broker.disk().open(name)) {
            return file.size();
        }
    }

    private long byteAt(String name, long position) {
        try (DiskFile file = archive.broker.disk().open(name)) {
            return file.read(position, 1).get();
        }
    }

    private void flip(String name, long position) {
        try (DiskFile file = archive.broker.disk().open(name)) {
            file.write(position, ByteBuffer.wrap(new byte[] {
                (byte) (file.read(position, 1).get() ^ 1)
            }));
            file.sync();
        }
    }
}
