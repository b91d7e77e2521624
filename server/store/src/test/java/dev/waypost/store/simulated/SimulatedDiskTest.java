package dev.waypost.store.simulated;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.store.disk.DiskFile;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class SimulatedDiskTest {
    private static final int SECTOR_BYTES = 512;

    @Test
    void aCrashLeavesEveryCombinationOfUnsyncedSectorsAndKeepsTheSyncedOne() {
        Set<String> outcomes = new TreeSet<>();
        for (int seed = 0; seed < 200; seed++) {
            SimulatedDisk disk = new SimulatedDisk(seed);
            disk.writeAtomically("file", file -> file.write(0, sectors("a")));
            disk.open("file").write(SECTOR_BYTES, sectors("bc"));

            disk.crash(0.5);

            outcomes.add(firstOfEachSector(disk.open("file")));
        }
        assertThat(outcomes).containsExactlyInAnyOrder("a", "ab", "abc", "a-c", "ab-", "a--");
    }

    @Test
    void whatSurvivesAKillIsStillUnsynced() {
        SimulatedDisk disk = new SimulatedDisk(1);
        disk.writeAtomically("old", file -> file.write(0, sectors("a")));
        disk.open("old").write(0, sectors("b"));
        disk.rename("old", "new");

        disk.kill();
        assertThat(firstOfEachSector(disk.open("new"))).isEqualTo("b");

        disk.crash(0);
        assertThat(disk.list()).containsExactly("old");
        assertThat(firstOfEachSector(disk.open("old"))).isEqualTo("a");
    }

    private static ByteBuffer sectors(String letters) {
        return UTF_8.encode(letters.chars()
                .mapToObj(letter -> Character.toString(letter).repeat(SECTOR_BYTES))
                .collect(Collectors.joining()));
    }

    private static String firstOfEachSector(DiskFile file) {
        StringBuilder letters = new StringBuilder();
        for (long position = 0; position < file.size(); position += SECTOR_BYTES) {
            letters.append((char) file.read(position, 1).get());
        }
        return letters.toString().replace('\0', '-');
    }
}
