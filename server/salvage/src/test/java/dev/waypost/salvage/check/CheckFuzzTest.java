package dev.waypost.salvage.check;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.waypost.store.TestStore;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.journal.SyncedAddressFile;
import dev.waypost.store.simulated.SimulatedDisk;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** With {@code JAZZER_FUZZ=1} this fuzzes; otherwise it runs its seeds and what fuzzing has found. */
class CheckFuzzTest {
    private static final int EDIT_BYTES = 5;
    private static final TestStore WRITTEN = new TestStore(TestStore.ALL_HISTORY, 1);
    private static final List<String> FACTS;

    static {
        WRITTEN.fillSegments(2);
        WRITTEN.checkpoint(List.of());
        WRITTEN.write("a unit", "x".repeat(TestStore.BATCH_BYTES), "of several batches");
        FACTS = WRITTEN.fillSegments(4);
        WRITTEN.store().saveSyncedAddress();
    }

    static Stream<byte[]> someEdits() {
        return IntStream.range(0, 6)
                .boxed()
                .flatMap(file ->
                        IntStream.range(0, 4).mapToObj(how -> new byte[] {file.byteValue(), (byte) how, 0, 70, 1}));
    }

    /**
     * Edits leave the checksums as they were. Only the file {@code synced} is spared: without it, a lost end goes
     * unnoticed.
     */
    @MethodSource("someEdits")
    @FuzzTest
    void aDamagedFolderIsReadWholeOrRefusedAndThenTheCheckFindsAFault(byte[] edits) {
        SimulatedDisk disk = WRITTEN.disk().copy();
        for (ByteBuffer in = ByteBuffer.wrap(edits); in.remaining() >= EDIT_BYTES; ) {
            edit(disk, in.get(), in.get(), Short.toUnsignedInt(in.getShort()), in.get());
        }
        boolean isSound = passesTheCheck(disk);

        try {
            assertThat(new TestStore(TestStore.ALL_HISTORY, 1, disk).facts()).isEqualTo(FACTS);
        } catch (StoreException refused) {
            assertThat(isSound).as("the check's verdict on: %s", refused).isFalse();
        }
    }

    private static boolean passesTheCheck(SimulatedDisk disk) {
        try (CheckedFolder folder = new CheckedFolder(disk, bytes -> {})) {
            return folder.findings().faults().isEmpty();
        } catch (StoreException noDataFolder) {
            return false;
        }
    }

    private static void edit(SimulatedDisk disk, int which, int how, int position, byte value) {
        List<String> names = disk.list().stream()
                .filter(name -> !name.equals(SyncedAddressFile.NAME))
                .toList();
        if (names.isEmpty()) {
            return;
        }
        String name = names.get(Math.floorMod(which, names.size()));
        try (DiskFile file = disk.open(name)) {
            long at = position % (file.size() + 1);
            switch (Math.floorMod(how, 8)) {
                case 0 -> disk.delete(name);
                case 1 -> file.truncate(at);
                case 2 -> file.write(at, ByteBuffer.allocate(Byte.toUnsignedInt(value)));
                case 3 -> file.write(file.size(), file.read(at, (int) (file.size() - at) / 2));
                case 4 -> disk.rename(name, names.get(Math.floorMod(value, names.size())));
                default -> file.write(at, ByteBuffer.wrap(new byte[] {value}));
            }
        }
    }
}
