package dev.waypost.history.format;

import static dev.waypost.history.format.FormatOneFolder.CHECKPOINTED;
import static dev.waypost.history.format.FormatOneFolder.REPLAYED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.alarm.Alarm;
import dev.waypost.engine.alarm.AlarmKind;
import dev.waypost.engine.fact.FactKind;
import dev.waypost.engine.harness.TestBroker;
import dev.waypost.engine.salvage.Salvage;
import dev.waypost.history.Archive;
import dev.waypost.history.story.Event;
import dev.waypost.store.check.DamagedFolder;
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
        FactReader census = (kind, fact) -> {
            facts.add(kind);
            if (FactKind.of(kind) == FactKind.LIST_RESTORED) {
                families.add(fact.smallNumber());
            }
        };

        try (DamagedFolder folder = new DamagedFolder(disk, bytes -> {})) {
            CheckpointFile.read(disk).replay(census);
            folder.journal().replay(folder.checkpointAddress(), folder.journal().end(), census);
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
        try (DamagedFolder folder = new DamagedFolder(disk, bytes -> {});
                Salvage salvage = new Salvage(
                        folder, new SimulatedDisk(3), new SplittableRandom(1), TestBroker.START_MILLIS + 30_000)) {
            assertThat(salvage.writeTo(salvaged).losses()).isEmpty();
            assertThat(folder.findings().faults()).isEmpty();
        }

        assertThatAllIsThere(FormatOneFolder.brokerOn(salvaged));
    }

    @Test
    void itsHistoryIsToldFromItsOwnSearchFiles() {
        List<String> searchFiles =
                disk.list().stream().filter(name -> name.endsWith(".search")).toList();
        List<String> rewritten = new ArrayList<>();
        disk.observe((access, name) -> {
            if (access == SimulatedDisk.Access.DELETE && searchFiles.contains(name)) {
                rewritten.add(name);
            }
        });
        Archive archive = new Archive(FormatOneFolder.brokerOn(disk));

        assertThat(eventsOf(archive, REPLAYED, "acked"))
                .containsExactly(Event.Type.PUBLISHED, Event.Type.QUEUED, Event.Type.DELIVERED, Event.Type.ACKED);
        assertThat(eventsOf(archive, REPLAYED, "rolled back")).endsWith(Event.Type.PREPARED, Event.Type.ROLLED_BACK);
        assertThat(eventsOf(archive, REPLAYED, "cancelled")).endsWith(Event.Type.CANCELLED);
        assertThat(eventsOf(archive, CHECKPOINTED, "out")).isNotEmpty();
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
            TestBroker broker;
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
                List<Alarm> alarms = broker.ask(office -> office.alarms().all());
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
                            .ask(office -> office.alarms().all());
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

    private static void assertThatAllIsThere(TestBroker broker) {
        List<Exhibits> both = List.of(new Exhibits(broker, CHECKPOINTED), new Exhibits(broker, REPLAYED));
        both.forEach(Exhibits::checkAtOnce);
        broker.advance(Duration.ofDays(1));
        both.forEach(Exhibits::checkADayLater);
    }

    private static List<Event.Type> eventsOf(Archive archive, String host, String id) {
        return KeptFolders.eventsOf(archive, "user of " + host, host, id);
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
