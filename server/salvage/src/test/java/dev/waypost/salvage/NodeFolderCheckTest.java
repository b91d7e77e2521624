package dev.waypost.salvage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.salvage.check.CheckedFolder;
import dev.waypost.store.simulated.SimulatedDisk;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class NodeFolderCheckTest {
    @Test
    void onlyWhatIsKnownToBeCommittedIsCounted() {
        SalvageFixture node = new SalvageFixture(SalvageFixture.WITH_HISTORY, 1);
        node.client.declare("orders");
        node.publish("orders", 0, 30);
        node.broker.store().saveSyncedAddress();
        node.publish("orders", 30, 70);

        try (CheckedFolder folder = new CheckedFolder(node.broker.disk(), bytes -> {}).committedOnly();
                Salvage salvage = new Salvage(folder, new SimulatedDisk(2), new SplittableRandom(2), 0)) {
            SalvageReport report = salvage.check();
            assertThat(report.queued()).isEqualTo(30);
            assertThat(report.losses()).isEmpty();
            assertThat(folder.findings().faults()).isEmpty();
            assertThat(folder.findings().notes())
                    .anyMatch(note -> note.contains("does not know that they were committed"));
        }
    }
}
