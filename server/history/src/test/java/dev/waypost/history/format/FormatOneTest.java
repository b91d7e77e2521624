package dev.waypost.history.format;

import static dev.waypost.history.format.FormatOneFolder.CHECKPOINTED;
import static dev.waypost.history.format.FormatOneFolder.REPLAYED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.fact.FactKind;
import dev.waypost.engine.api.view.Alarm;
import dev.waypost.engine.api.view.AlarmKind;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.history.TestHistory;
import dev.waypost.history.trace.TraceEvent;
import dev.waypost.salvage.Salvage;
import dev.waypost.salvage.check.CheckedFolder;
import dev.waypost.store.checkpoint.CheckpointFile;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.journal.FactReader;
import dev.waypost.store.simulated.SimulatedDisk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** For more bits, set {@code -Dflips}: how many are tried in each kind of file. */
class FormatOneTest {
    private static final int FLIPS = Integer.getInteger("flips", 2);

    private SimulatedDisk disk;

    @BeforeEach
    void unpack() throws IOException {
        disk = FormatOneFolder.unpack();
    }

    @Test
    void theFolderHasEveryKindOfFileFactAndListOfItsVersion() {
        Set<Integer> facts = new TreeSet<>();
        Set<Integer> families = new TreeSet<>();
        FactReader collector = (kind, fact) -> {
            facts.add(kind);
            if (FactKind.of(kind) == FactKind.LIST_RESTORED) {
                families.add(fact.smallNumber());
            }
        };

        try (CheckedFolder folder = new CheckedFolder(disk, bytes -> {})) {
            CheckpointFile.read(disk).replay(collector);
            folder.journal().replay(folder.checkpointAddress(), folder.journal().end(), collector);
        }

        assertThat(facts).isEqualTo(IntStream.rangeClosed(1, 38).boxed().collect(Collectors.toSet()));
        assertThat(families).hasSize(8);
        assertThat(disk.list())
                .map(name -> name.substring(name.indexOf('.') + 1))
                .containsOnly("log", "packed", "search", "pages", "checkpoint", "spare", "synced");
    }

    @Test
    void aBrokerFindsAllOfIt() {
        assertThatAllIsThere(FormatOneFolder.brokerOn(disk));
    }

    @Test
    void itIsSoundAndASalvageKeepsAllOfIt() {
        SimulatedDisk salvaged = new SimulatedDisk(2);
        try (CheckedFolder folder = new CheckedFolder(disk, bytes -> {});
                Salvage salvage = new Salvage(
                        folder, new SimulatedDisk(3), new SplittableRandom(1), SimulatedEngine.START_MILLIS + 30_000)) {
            assertThat(salvage.writeTo(salvaged).losses()).isEmpty();
            assertThat(folder.findings().faults()).isEmpty();
        }

        assertThatAllIsThere(FormatOneFolder.brokerOn(salvaged));
    }

    @Test
    void itsHistoryIsReadFromItsOwnSearchFiles() {
        List<String> searchFiles =
                disk.list().stream().filter(name -> name.endsWith(".search")).toList();
        List<String> rewritten = new ArrayList<>();
        disk.observe((access, name) -> {
            if (access == SimulatedDisk.Access.DELETE && searchFiles.contains(name)) {
                rewritten.add(name);
            }
        });
        TestHistory fixture = new TestHistory(FormatOneFolder.brokerOn(disk));

        assertThat(eventsOf(fixture, REPLAYED, "acked"))
                .containsExactly(
                        TraceEvent.Type.PUBLISHED,
                        TraceEvent.Type.QUEUED,
                        TraceEvent.Type.DELIVERED,
                        TraceEvent.Type.ACKED);
        assertThat(eventsOf(fixture, REPLAYED, "rolled back"))
                .endsWith(TraceEvent.Type.PREPARED, TraceEvent.Type.ROLLED_BACK);
        assertThat(eventsOf(fixture, REPLAYED, "cancelled")).endsWith(TraceEvent.Type.CANCELLED);
        assertThat(eventsOf(fixture, CHECKPOINTED, "out")).isNotEmpty();
        assertThat(rewritten).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {".pages", "checkpoint", ".spare", ".search", "synced"})
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void aFlippedBitOutsideTheJournalDoesNoHarm(String suffix) {
        withFlippedBits(suffix, (damaged, name) -> assertThatAllIsThere(FormatOneFolder.brokerOn(damaged)));
    }

    @ParameterizedTest
    @ValueSource(strings = {".log", ".packed"})
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void aFlippedBitInTheJournalDoesNoHarmOrRaisesAnAlarmOrRefusesTheStartByName(String suffix) {
        withFlippedBits(suffix, (damaged, name) -> {
            SimulatedEngine broker;
            try {
                broker = FormatOneFolder.brokerOn(damaged);
            } catch (StoreException refusal) {
                assertThat(name).endsWith(".log");
                assertThat(refusal).hasMessageStartingWith(name + " is damaged at offset");
                return;
            }
            try {
                assertThatAllIsThere(broker);
            } catch (AssertionError somethingIsMissing) {
                List<Alarm> alarms = broker.ask(admin -> admin.alarms().all());
                assertThat(alarms).as(name).map(Alarm::kind).contains(AlarmKind.DAMAGED_MESSAGE);
            }
        });
    }

    @Test
    void aMissingFileRefusesTheStartOrRaisesAnAlarm() {
        for (String name : disk.list()) {
            if (!name.matches(".*(spare|search|synced)")) {
                SimulatedDisk damaged = disk.copy();
                damaged.delete(name);
                try {
                    List<Alarm> alarms = FormatOneFolder.brokerOn(damaged)
                            .ask(admin -> admin.alarms().all());
                    assertThat(alarms).map(Alarm::text).anyMatch(text -> text.contains("is missing"));
                } catch (StoreException refusal) {
                    assertThat(refusal).hasMessageFindingMatch("missing|no such file");
                }
            }
        }
    }

    private void withFlippedBits(String suffix, BiConsumer<SimulatedDisk, String> check) {
        RandomGenerator random = new SplittableRandom(1);
        List<String> names =
                disk.list().stream().filter(name -> name.endsWith(suffix)).toList();
        for (int i = 0; i < FLIPS; i++) {
            String name = names.get(random.nextInt(names.size()));
            SimulatedDisk damaged = disk.copy();
            flipABit(damaged, name, random);
            check.accept(damaged, name);
        }
    }

    private static void assertThatAllIsThere(SimulatedEngine broker) {
        List<FormatSamples> both =
                List.of(new FormatSamples(broker, CHECKPOINTED), new FormatSamples(broker, REPLAYED));
        both.forEach(FormatSamples::checkAtOnce);
        broker.advance(Duration.ofDays(1));
        both.forEach(FormatSamples::checkADayLater);
    }

    private static List<TraceEvent.Type> eventsOf(TestHistory fixture, String host, String id) {
        return ZippedFolders.eventsOf(fixture, "user of " + host, host, id);
    }

    /** Most of an index file is unused, and zeros. */
    private static void flipABit(SimulatedDisk disk, String name, RandomGenerator random) {
        try (DiskFile file = disk.open(name)) {
            ByteBuffer content = file.read(0, (int) file.size());
            int at = random.ints(0, content.limit())
                    .filter(i -> content.get(i) != 0)
                    .findFirst()
                    .orElseThrow();
            file.write(at, ByteBuffer.wrap(new byte[] {(byte) (content.get(at) ^ (1 << random.nextInt(8)))}));
        }
    }
}
