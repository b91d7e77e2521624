package dev.waypost.salvage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.access.PasswordHash;
import dev.waypost.engine.api.access.User;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.engine.harness.TestMessages;
import dev.waypost.engine.queue.Queue;
import dev.waypost.salvage.check.CheckedFolder;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.checkpoint.Retention;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.FileFault;
import dev.waypost.store.simulated.SimulatedDisk;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A broker's folder that a test fills, damages and salvages. */
final class SalvageFixture {
    static final StoreSettings WITH_HISTORY =
            new StoreSettings(new Retention(Long.MAX_VALUE, Long.MAX_VALUE), 4096, 1 << 30, 1024, 2048, 16, 1, 0);

    final SimulatedEngine broker;
    final TestClient client;
    List<FileFault> faults;
    SalvageReport report;

    SalvageFixture(StoreSettings settings, long seed) {
        broker = new SimulatedEngine(new SimulatedDisk(seed), settings, seed, SimulatedEngine.START_MILLIS);
        broker.start();
        broker.ask(admin -> admin.accounts().save(new User("ann", PasswordHash.NONE, List.of("administrator"))));
        client = broker.connect();
    }

    static String body(String name) {
        return "<" + name + ">" + " ".repeat(100);
    }

    static String nameOf(String body) {
        return body.substring(1, body.indexOf('>'));
    }

    /** Each message has its name as its id. */
    void publish(String queue, FieldTable headers, String... names) {
        Stream.of(names).forEach(name -> client.publish(TestMessages.messageWithId(name, queue, body(name), headers)));
    }

    /** Publishes QUEUE-FROM and so on, and returns their names. */
    List<String> publish(String queue, int from, int to) {
        List<String> names =
                IntStream.range(from, to).mapToObj(i -> queue + "-" + i).toList();
        publish(queue, FieldTable.EMPTY, names.toArray(String[]::new));
        return names;
    }

    List<String> files(String suffix) {
        return broker.disk().list().stream()
                .filter(name -> name.endsWith(suffix))
                .sorted()
                .toList();
    }

    byte[] contentOf(String name) {
        try (DiskFile file = broker.disk().open(name)) {
            return file.read(0, (int) file.size()).array();
        }
    }

    void change(String name, Consumer<DiskFile> change) {
        try (DiskFile file = broker.disk().open(name)) {
            change.accept(file);
        }
    }

    void flip(String name, long offset, int bit) {
        change(
                name,
                file -> file.write(offset, ByteBuffer.wrap(new byte[] {
                    (byte) (file.read(offset, 1).get() ^ (1 << bit))
                })));
    }

    /** The first place in the journal that has this text. */
    FileFault find(String text) {
        for (String name :
                Stream.concat(files(".log").stream(), files(".packed").stream()).toList()) {
            int at = new String(contentOf(name), StandardCharsets.ISO_8859_1).indexOf(text);
            if (at >= 0) {
                return new FileFault(name, at, "");
            }
        }
        throw new AssertionError(text + " is in no file");
    }

    FileFault flipIn(String text) {
        FileFault place = find(text);
        flip(place.file(), place.offset() + 1, 0);
        return place;
    }

    /** Returns a broker that runs on the salvaged folder, which is itself checked to be sound. */
    SimulatedEngine salvage() {
        SimulatedDisk target = new SimulatedDisk(1);
        report = inspect(broker.disk(), salvage -> salvage.writeTo(target));
        List<FileFault> found = faults;
        target.crash(0);
        SalvageReport again = inspect(target, Salvage::check);
        assertThat(faults).isEmpty();
        assertThat(again)
                .isEqualTo(new SalvageReport(
                        report.users(),
                        report.queues(),
                        report.queued(),
                        report.delayed(),
                        report.prepared(),
                        List.of(),
                        List.of()));
        faults = found;
        SimulatedEngine salvaged = new SimulatedEngine(target, SimulatedEngine.TINY, 1, broker.nowMillis());
        salvaged.start();
        salvaged.runUntilIdle();
        return salvaged;
    }

    /** The names of the messages left in each queue of a host, by the queue's name. */
    static Map<String, List<String>> drain(SimulatedEngine broker, String host) {
        Map<String, List<String>> names = new TreeMap<>();
        if (broker.ask(admin -> admin.hosts().exists(host))) {
            TestClient client =
                    broker.connect(new Request.Connect("ann", host, true, SimulatedEngine.LOGIN.origin(), true));
            for (Queue queue : broker.ask(admin -> admin.messages().queues().inHost(host))) {
                names.put(
                        queue.name(),
                        client.drain(queue.name()).stream()
                                .map(SalvageFixture::nameOf)
                                .toList());
            }
        }
        return names;
    }

    private SalvageReport inspect(Disk disk, Function<Salvage, SalvageReport> work) {
        try (CheckedFolder folder = new CheckedFolder(disk, bytes -> {});
                Salvage salvage =
                        new Salvage(folder, new SimulatedDisk(2), new SplittableRandom(2), broker.nowMillis())) {
            SalvageReport result = work.apply(salvage);
            faults = folder.findings().faults();
            return result;
        }
    }
}
