package dev.waypost.salvage;

import static dev.waypost.engine.harness.SimulatedEngine.HOST;
import static dev.waypost.engine.harness.SimulatedEngine.START_MILLIS;
import static dev.waypost.engine.harness.SimulatedEngine.TINY;
import static dev.waypost.engine.harness.TestMessages.table;
import static dev.waypost.salvage.SalvageFixture.WITH_HISTORY;
import static dev.waypost.salvage.SalvageFixture.drain;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.waypost.engine.api.access.Permission;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.engine.harness.TestMessages;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.disk.FileFault;
import dev.waypost.store.index.IndexEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** For each kind of damage: where it is reported, what is reported lost, and that the rest is kept. */
class SalvageDamageTest {
    private static final String SALVAGE_HOST = "waypost.salvaged";

    private SalvageFixture fixture;
    private List<String> expected;

    @Test
    void aFlippedBitInASegmentLosesThatMessageAlone() {
        stoppedWithBacklog(WITH_HISTORY);
        FileFault flipped = fixture.flipIn("<q-17>");
        expected.remove("q-17");

        assertThat(drain(fixture.salvage(), HOST)).containsExactly(entry("q", expected));
        assertThat(fixture.faults).isNotEmpty().allSatisfy(fault -> {
            assertThat(fault.file()).isEqualTo(flipped.file());
            assertThat(fault.offset()).isBetween(flipped.offset() - 100, flipped.offset());
        });
        assertThat(fixture.report.losses())
                .containsExactly(new LostMessages(
                        HOST, "q", 1, LostMessages.Cause.CONTENT, START_MILLIS, START_MILLIS, "q-16", "q-18"));
    }

    @Test
    void aFlippedBitInAPackedSegmentLosesThatMessageAlone() {
        stoppedWithPackedBacklog();
        FileFault flipped = fixture.flipIn("<q-17>");
        expected.remove("q-17");

        assertThat(drain(fixture.salvage(), HOST).get("q")).isEqualTo(expected);
        assertThat(fixture.faults)
                .map(FileFault::file)
                .containsExactly(flipped.file())
                .allMatch(name -> name.endsWith(".packed"));
        assertThat(fixture.report.losses()).map(LostMessages::count).containsExactly(1L);
    }

    @ParameterizedTest
    @CsvSource({".log", ".packed", ".pages", "checkpoint", "checkpoint.spare"})
    void aFlippedBitInAFilesHeaderLosesNothing(String kind) {
        stoppedWithPackedBacklog();
        String file = fixture.files(kind).get(0);
        fixture.flip(file, 12, 3);

        assertThat(drain(fixture.salvage(), HOST).get("q")).isEqualTo(expected);
        assertThat(fixture.faults).containsExactly(new FileFault(file, 0, "its header fails the checksum"));
        assertThat(fixture.report.losses()).isEmpty();
    }

    @Test
    void aMissingIndexFileIsMendedFromTheJournal() {
        stoppedWithBacklog(WITH_HISTORY);
        fixture.broker.disk().delete("index-000000.pages");

        assertThat(drain(fixture.salvage(), HOST).get("q")).isEqualTo(expected);
        assertThat(fixture.faults).containsExactly(new FileFault("index-000000.pages", 0, "the file is missing"));
        assertThat(fixture.report.losses()).isEmpty();
    }

    @Test
    void aQueuesIndexIsMendedEvenFromBeforeOtherDamage() {
        stoppedWithBacklog(WITH_HISTORY);
        fixture.flip("index-000000.pages", 100, 0);
        fixture.flipIn("<q-50>");
        expected.remove("q-50");

        assertThat(drain(fixture.salvage(), HOST).get("q")).isEqualTo(expected);
    }

    @Test
    void aListIsMendedByCountingBackFromItsTail() {
        fixture = new SalvageFixture(WITH_HISTORY, 1);
        fixture.client.declare("q");
        expected = IntStream.range(0, 50).mapToObj(i -> "delayed-" + i).toList();
        fixture.publish("q", table("x-deliver-in", 5000), expected.toArray(String[]::new));
        fixture.broker.stop();
        fixture.broker.disk().delete("index-000000.pages");

        SimulatedEngine salvaged = fixture.salvage();
        salvaged.advanceMillis(6000);

        assertThat(drain(salvaged, HOST).get("q")).isEqualTo(expected);
        assertThat(fixture.faults).hasSize(1);
    }

    @Test
    void aFlippedBitInAnIndexEntryWhoseFactIsCompactedAwayLosesThatMessageAlone() {
        stoppedWithPackedBacklog();
        long entryAt = 64 + 17 * (IndexEntry.LAYOUT.sizeBytes() + 4L);
        fixture.flip("index-000000.pages", entryAt + 5, 0);
        expected.remove("q-17");

        assertThat(drain(fixture.salvage(), HOST).get("q")).isEqualTo(expected);
        assertThat(fixture.faults)
                .containsExactly(new FileFault("index-000000.pages", entryAt, "an index entry fails its checksum"));
        assertThat(fixture.report.losses())
                .containsExactly(new LostMessages(HOST, "q", 1, LostMessages.Cause.INDEX, 0, 0, "q-16", "q-18"));
    }

    @Test
    void aMissingSegmentLosesTheMessagesInIt() {
        stoppedWithBacklog(WITH_HISTORY);
        String file = fixture.find("<q-50>").file();
        List<String> inIt = expected.stream()
                .filter(name -> fixture.find("<" + name + ">").file().equals(file))
                .toList();
        fixture.broker.disk().delete(file);
        expected.removeAll(inIt);

        assertThat(drain(fixture.salvage(), HOST).get("q")).isEqualTo(expected);
        assertThat(fixture.faults).map(FileFault::file).containsExactly(file);
        assertThat(fixture.report.losses()).map(LostMessages::count).containsExactly((long) inIt.size());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDamagedOrMissingCheckpointIsReplacedByItsSpare(boolean missing) {
        stoppedWithPackedBacklog();
        if (missing) {
            fixture.broker.disk().delete("checkpoint");
        } else {
            fixture.flip("checkpoint", 200, 0);
        }

        assertThat(drain(fixture.salvage(), HOST).get("q")).isEqualTo(expected);
        assertThat(fixture.faults).map(FileFault::file).containsExactly("checkpoint");
        assertThat(fixture.report.caveats()).isEmpty();
    }

    @Test
    void withNoCheckpointAWholeJournalIsEnough() {
        stoppedWithBacklog(WITH_HISTORY);
        List.of("checkpoint", "checkpoint.spare").forEach(fixture.broker.disk()::delete);

        assertThat(drain(fixture.salvage(), HOST)).containsExactly(entry("q", expected));
        assertThat(fixture.faults).isEmpty();
    }

    @Test
    void withNoCheckpointAndACompactedJournalTheMessagesGoToTheSalvageHostAndGuestCanLogIn() {
        stoppedWithPackedBacklog();
        List.of("checkpoint", "checkpoint.spare").forEach(fixture.broker.disk()::delete);

        SimulatedEngine salvaged = fixture.salvage();

        assertThat(drain(salvaged, SALVAGE_HOST).values().stream().flatMap(List::stream))
                .isEqualTo(expected);
        assertThat(fixture.faults).map(FileFault::file).contains("checkpoint");
        List<Permission> permissions = salvaged.ask(admin -> admin.accounts().permissions());
        assertThat(permissions)
                .map(permission -> permission.user() + " " + permission.host())
                .containsExactlyInAnyOrder("guest /", "guest " + SALVAGE_HOST);
        assertThat(fixture.report.caveats()).anyMatch(caveat -> caveat.startsWith("No administrator is left"));
    }

    @Test
    void whatFollowsADamagedBatchAfterTheCheckpointStillCounts() {
        fixture = new SalvageFixture(WITH_HISTORY, 1);
        List.of("q", "purged", "deleted").forEach(fixture.client::declare);
        expected = new ArrayList<>(fixture.publish("q", 0, 40));
        fixture.publish("purged", 0, 40);
        fixture.publish("deleted", 0, 2);
        fixture.publish("q", table("x-deliver-in", 1000), "falls due");
        fixture.publish("q", FieldTable.EMPTY, "damaged", "unplaced");
        fixture.client.declare("later");
        expected.addAll(fixture.publish("q", 40, 45));
        fixture.publish("later", 0, 1);
        fixture.publish("q", table("x-deliver-in", 5000), "stays delayed");
        fixture.client.settle(fixture.client.get("q").deliveryTag(), Request.AckType.ACK);
        fixture.client.get("q");
        fixture.client.call(new Request.PurgeQueue("purged"));
        fixture.client.call(new Request.DeleteQueue("deleted", false, false));
        fixture.broker.advanceMillis(1001);
        fixture.broker.disk().crash(0);
        fixture.flipIn("<damaged>");
        FileFault unplaced = fixture.find("<unplaced>");
        fixture.flip(
                unplaced.file(),
                unplaced.offset() + SalvageFixture.body("unplaced").length() + 3,
                0);

        SimulatedEngine salvaged = fixture.salvage();
        salvaged.advanceMillis(4000);

        expected.remove("q-0");
        expected.addAll(List.of("falls due", "stays delayed"));
        assertThat(drain(salvaged, HOST))
                .containsExactly(entry("later", List.of("later-0")), entry("purged", List.of()), entry("q", expected));
        assertThat(drain(salvaged, SALVAGE_HOST)).containsExactly(entry(SALVAGE_HOST, List.of("unplaced")));
        assertThat(fixture.report.losses())
                .containsExactly(new LostMessages(HOST, "q", 2, LostMessages.Cause.FACTS, 0, 0, null, null));
    }

    @Test
    void transactionsThatArePreparedOrDecidedAfterADamagedBatchStaySo() {
        fixture = new SalvageFixture(WITH_HISTORY, 1);
        List.of("q", "checks").forEach(fixture.client::declare);
        Consumer<String> prepare = id -> fixture.publish("q", table("x-prepare", id, "x-prepare-check", "checks"), id);
        List.of("early", "damaged", "committed", "dropped", "open").forEach(prepare);
        fixture.broker.advanceMillis(60_001);
        fixture.client.drain("checks");
        List.of("damaged", "committed").forEach(id -> fixture.client.control("commit", table("x-prepare", id)));
        fixture.client.control("rollback", table("x-prepare", "dropped"));
        fixture.broker.disk().crash(0);
        FileFault damaged = fixture.find("<damaged>");
        fixture.flip(
                damaged.file(),
                damaged.offset() + SalvageFixture.body("damaged").length() + 3,
                0);

        SimulatedEngine salvaged = fixture.salvage();
        TestClient client = salvaged.connect();
        List.of("committed", "early", "open").forEach(id -> client.control("commit", table("x-prepare", id)));

        assertThat(fixture.report.prepared()).isEqualTo(2);
        assertThat(drain(salvaged, HOST).get("q")).containsExactly("damaged", "committed", "early", "open");
        assertThat(drain(salvaged, SALVAGE_HOST)).isEmpty();
        assertThat(client.refusalOf(new Request.Publish(
                        TestMessages.message("waypost.control", "commit", "", table("x-prepare", "dropped")), false)))
                .endsWith("it was rolled back");
    }

    private void stoppedWithBacklog(StoreSettings settings) {
        fixture = new SalvageFixture(settings, 1);
        fixture.client.declare("q");
        expected = new ArrayList<>(fixture.publish("q", 0, 100));
        fixture.broker.stop();
    }

    /** What passes through a second queue leaves the segments mostly dead. */
    private void stoppedWithPackedBacklog() {
        fixture = new SalvageFixture(TINY, 1);
        List.of("q", "busy").forEach(fixture.client::declare);
        expected = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            expected.addAll(fixture.publish("q", i, i + 1));
            fixture.publish("busy", i, i + 1);
            fixture.client.drain("busy");
        }
        fixture.broker.advanceMillis(20_000);
        fixture.broker.stop();
    }
}
