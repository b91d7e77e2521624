package dev.waypost.engine.salvage;

import static dev.waypost.engine.harness.Samples.table;
import static dev.waypost.engine.harness.TestBroker.HOST;
import static dev.waypost.engine.harness.TestBroker.START_MILLIS;
import static dev.waypost.engine.harness.TestBroker.TINY;
import static dev.waypost.engine.salvage.Wreck.WITH_HISTORY;
import static dev.waypost.engine.salvage.Wreck.drain;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.waypost.engine.access.Permission;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.harness.Samples;
import dev.waypost.engine.harness.TestBroker;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.disk.Fault;
import dev.waypost.store.index.Entry;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** For each kind of damage: where it is reported, what is reported lost, and that the rest is kept. */
class DamageTest {
    private static final String SHELTER = "waypost.salvaged";

    private Wreck wreck;
    private List<String> expected;

    @Test
    void aFlippedBitInASegmentLosesThatMessageAlone() {
        stoppedWithBacklog(WITH_HISTORY);
        Fault flipped = wreck.flipIn("<q-17>");
        expected.remove("q-17");

        assertThat(drain(wreck.salvage(), HOST)).containsExactly(entry("q", expected));
        assertThat(wreck.faults).isNotEmpty().allSatisfy(fault -> {
            assertThat(fault.file()).isEqualTo(flipped.file());
            assertThat(fault.offset()).isBetween(flipped.offset() - 100, flipped.offset());
        });
        assertThat(wreck.report.losses())
                .containsExactly(
                        new Loss(HOST, "q", 1, Loss.Cause.CONTENT, START_MILLIS, START_MILLIS, "q-16", "q-18"));
    }

    @Test
    void aFlippedBitInAPackedSegmentLosesThatMessageAlone() {
        stoppedWithPackedBacklog();
        Fault flipped = wreck.flipIn("<q-17>");
        expected.remove("q-17");

        assertThat(drain(wreck.salvage(), HOST).get("q")).isEqualTo(expected);
        assertThat(wreck.faults)
                .map(Fault::file)
                .containsExactly(flipped.file())
                .allMatch(name -> name.endsWith(".packed"));
        assertThat(wreck.report.losses()).map(Loss::count).containsExactly(1L);
    }

    @ParameterizedTest
    @CsvSource({".log", ".packed", ".pages", "checkpoint", "checkpoint.spare"})
    void aFlippedBitInAFilesHeaderLosesNothing(String kind) {
        stoppedWithPackedBacklog();
        String file = wreck.files(kind).get(0);
        wreck.flip(file, 12, 3);

        assertThat(drain(wreck.salvage(), HOST).get("q")).isEqualTo(expected);
        assertThat(wreck.faults).containsExactly(new Fault(file, 0, "its header fails the checksum"));
        assertThat(wreck.report.losses()).isEmpty();
    }

    @Test
    void aMissingIndexFileIsMendedFromTheJournal() {
        stoppedWithBacklog(WITH_HISTORY);
        wreck.broker.disk().delete("index-000000.pages");

        assertThat(drain(wreck.salvage(), HOST).get("q")).isEqualTo(expected);
        assertThat(wreck.faults).containsExactly(new Fault("index-000000.pages", 0, "the file is missing"));
        assertThat(wreck.report.losses()).isEmpty();
    }

    @Test
    void aQueuesIndexIsMendedEvenFromBeforeOtherDamage() {
        stoppedWithBacklog(WITH_HISTORY);
        wreck.flip("index-000000.pages", 100, 0);
        wreck.flipIn("<q-50>");
        expected.remove("q-50");

        assertThat(drain(wreck.salvage(), HOST).get("q")).isEqualTo(expected);
    }

    @Test
    void aListIsMendedByCountingBackFromItsTail() {
        wreck = new Wreck(WITH_HISTORY, 1);
        wreck.client.declare("q");
        expected = IntStream.range(0, 50).mapToObj(i -> "delayed-" + i).toList();
        wreck.publish("q", table("x-deliver-in", 5000), expected.toArray(String[]::new));
        wreck.broker.stop();
        wreck.broker.disk().delete("index-000000.pages");

        TestBroker salvaged = wreck.salvage();
        salvaged.advanceMillis(6000);

        assertThat(drain(salvaged, HOST).get("q")).isEqualTo(expected);
        assertThat(wreck.faults).hasSize(1);
    }

    @Test
    void aFlippedBitInAnIndexEntryWhoseFactIsCompactedAwayLosesThatMessageAlone() {
        stoppedWithPackedBacklog();
        long entryAt = 64 + 17 * (Entry.LAYOUT.sizeBytes() + 4L);
        wreck.flip("index-000000.pages", entryAt + 5, 0);
        expected.remove("q-17");

        assertThat(drain(wreck.salvage(), HOST).get("q")).isEqualTo(expected);
        assertThat(wreck.faults)
                .containsExactly(new Fault("index-000000.pages", entryAt, "an index entry fails its checksum"));
        assertThat(wreck.report.losses())
                .containsExactly(new Loss(HOST, "q", 1, Loss.Cause.INDEX, 0, 0, "q-16", "q-18"));
    }

    @Test
    void aMissingSegmentLosesTheMessagesInIt() {
        stoppedWithBacklog(WITH_HISTORY);
        String file = wreck.find("<q-50>").file();
        List<String> inIt = expected.stream()
                .filter(name -> wreck.find("<" + name + ">").file().equals(file))
                .toList();
        wreck.broker.disk().delete(file);
        expected.removeAll(inIt);

        assertThat(drain(wreck.salvage(), HOST).get("q")).isEqualTo(expected);
        assertThat(wreck.faults).map(Fault::file).containsExactly(file);
        assertThat(wreck.report.losses()).map(Loss::count).containsExactly((long) inIt.size());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDamagedOrMissingCheckpointIsReplacedByItsSpare(boolean missing) {
        stoppedWithPackedBacklog();
        if (missing) {
            wreck.broker.disk().delete("checkpoint");
        } else {
            wreck.flip("checkpoint", 200, 0);
        }

        assertThat(drain(wreck.salvage(), HOST).get("q")).isEqualTo(expected);
        assertThat(wreck.faults).map(Fault::file).containsExactly("checkpoint");
        assertThat(wreck.report.caveats()).isEmpty();
    }

    @Test
    void withNoCheckpointAWholeJournalIsEnough() {
        stoppedWithBacklog(WITH_HISTORY);
        List.of("checkpoint", "checkpoint.spare").forEach(wreck.broker.disk()::delete);

        assertThat(drain(wreck.salvage(), HOST)).containsExactly(entry("q", expected));
        assertThat(wreck.faults).isEmpty();
    }

    @Test
    void withNoCheckpointAndACompactedJournalTheMessagesAreShelteredAndThereIsAWayIn() {
        stoppedWithPackedBacklog();
        List.of("checkpoint", "checkpoint.spare").forEach(wreck.broker.disk()::delete);

        TestBroker salvaged = wreck.salvage();

        assertThat(drain(salvaged, SHELTER).values().stream().flatMap(List::stream))
                .isEqualTo(expected);
        assertThat(wreck.faults).map(Fault::file).contains("checkpoint");
        List<Permission> permissions = salvaged.ask(office -> office.accounts().permissions());
        assertThat(permissions)
                .map(permission -> permission.user() + " " + permission.host())
                .containsExactlyInAnyOrder("guest /", "guest " + SHELTER);
        assertThat(wreck.report.caveats()).anyMatch(caveat -> caveat.startsWith("No administrator is left"));
    }

    @Test
    void whatFollowsADamagedBatchAfterTheCheckpointStillCounts() {
        wreck = new Wreck(WITH_HISTORY, 1);
        List.of("q", "purged", "deleted").forEach(wreck.client::declare);
        expected = new ArrayList<>(wreck.publish("q", 0, 40));
        wreck.publish("purged", 0, 40);
        wreck.publish("deleted", 0, 2);
        wreck.publish("q", table("x-deliver-in", 1000), "falls due");
        wreck.publish("q", FieldTable.EMPTY, "damaged", "unplaced");
        wreck.client.declare("later");
        expected.addAll(wreck.publish("q", 40, 45));
        wreck.publish("later", 0, 1);
        wreck.publish("q", table("x-deliver-in", 5000), "stays delayed");
        wreck.client.settle(wreck.client.get("q").deliveryTag(), Request.Verdict.ACK);
        wreck.client.get("q");
        wreck.client.call(new Request.PurgeQueue("purged"));
        wreck.client.call(new Request.DeleteQueue("deleted", false, false));
        wreck.broker.advanceMillis(1001);
        wreck.broker.disk().crash(0);
        wreck.flipIn("<damaged>");
        Fault unplaced = wreck.find("<unplaced>");
        wreck.flip(unplaced.file(), unplaced.offset() + Wreck.body("unplaced").length() + 3, 0);

        TestBroker salvaged = wreck.salvage();
        salvaged.advanceMillis(4000);

        expected.remove("q-0");
        expected.addAll(List.of("falls due", "stays delayed"));
        assertThat(drain(salvaged, HOST))
                .containsExactly(entry("later", List.of("later-0")), entry("purged", List.of()), entry("q", expected));
        assertThat(drain(salvaged, SHELTER)).containsExactly(entry(SHELTER, List.of("unplaced")));
        assertThat(wreck.report.losses()).containsExactly(new Loss(HOST, "q", 2, Loss.Cause.FACTS, 0, 0, null, null));
    }

    @Test
    void transactionsThatArePreparedOrDecidedAfterADamagedBatchStaySo() {
        wreck = new Wreck(WITH_HISTORY, 1);
        List.of("q", "checks").forEach(wreck.client::declare);
        Consumer<String> prepare = id -> wreck.publish("q", table("x-prepare", id, "x-prepare-check", "checks"), id);
        List.of("early", "damaged", "committed", "dropped", "open").forEach(prepare);
        wreck.broker.advanceMillis(60_001);
        wreck.client.drain("checks");
        List.of("damaged", "committed").forEach(id -> wreck.client.control("commit", table("x-prepare", id)));
        wreck.client.control("rollback", table("x-prepare", "dropped"));
        wreck.broker.disk().crash(0);
        Fault damaged = wreck.find("<damaged>");
        wreck.flip(damaged.file(), damaged.offset() + Wreck.body("damaged").length() + 3, 0);

        TestBroker salvaged = wreck.salvage();
        TestClient client = salvaged.connect();
        List.of("committed", "early", "open").forEach(id -> client.control("commit", table("x-prepare", id)));

        assertThat(wreck.report.prepared()).isEqualTo(2);
        assertThat(drain(salvaged, HOST).get("q")).containsExactly("damaged", "committed", "early", "open");
        assertThat(drain(salvaged, SHELTER)).isEmpty();
        assertThat(client.refusalOf(new Request.Publish(
                        Samples.message("waypost.control", "commit", "", table("x-prepare", "dropped")), false)))
                .endsWith("it was rolled back");
    }

    private void stoppedWithBacklog(StoreSettings settings) {
        wreck = new Wreck(settings, 1);
        wreck.client.declare("q");
        expected = new ArrayList<>(wreck.publish("q", 0, 100));
        wreck.broker.stop();
    }

    /** What passes through a second queue leaves the segments mostly dead. */
    private void stoppedWithPackedBacklog() {
        wreck = new Wreck(TINY, 1);
        List.of("q", "busy").forEach(wreck.client::declare);
        expected = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            expected.addAll(wreck.publish("q", i, i + 1));
            wreck.publish("busy", i, i + 1);
            wreck.client.drain("busy");
        }
        wreck.broker.advanceMillis(20_000);
        wreck.broker.stop();
    }
}
