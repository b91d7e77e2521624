package dev.waypost.engine.salvage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.access.PasswordHash;
import dev.waypost.engine.access.User;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.harness.Samples;
import dev.waypost.engine.harness.TestBroker;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.engine.queue.Queue;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.check.DamagedFolder;
import dev.waypost.store.checkpoint.Retention;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.Fault;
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
final class Wreck {
    static final StoreSettings WITH_HISTORY =
            new StoreSettings(new Retention(Long.MAX_VALUE, Long.MAX_VALUE), 4096, 1 << 30, 1024, 2048, 16, 1, 0);

    final TestBroker broker;
    final TestClient client;
    List<Fault> faults;
    Report report;

    Wreck(StoreSettings settings, long seed) {
        broker = new TestBroker(new SimulatedDisk(seed), settings, seed, TestBroker.START_MILLIS);
        broker.start();
        broker.ask(office -> office.accounts().save(new User("ann", PasswordHash.NONE, List.of("administrator"))));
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
        Stream.of(names).forEach(name -> client.publish(Samples.identified(name, queue, body(name), headers)));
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
    Fault find(String text) {
        for (String name :
                Stream.concat(files(".log").stream(), files(".packed").stream()).toList()) {
            int at = new String(contentOf(name), StandardCharsets.ISO_8859_1).indexOf(text);
            if (at >= 0) {
                return new Fault(name, at, "");
            }
        }
        throw new AssertionError(text + " is in no file");
    }

    Fault flipIn(String text) {
        Fault place = find(text);
        flip(place.file(), place.offset() + 1, 0);
        return place;
    }

    /** Returns a broker that runs on the salvaged folder, which is itself checked to be sound. */
    TestBroker salvage() {
        SimulatedDisk target = new SimulatedDisk(1);
        report = inspect(broker.disk(), salvage -> salvage.writeTo(target));
        List<Fault> found = faults;
        target.crash(0);
        Report again = inspect(target, Salvage::survey);
        assertThat(faults).isEmpty();
        assertThat(again)
                .isEqualTo(new Report(
                        report.users(),
                        report.queues(),
                        report.queued(),
                        report.delayed(),
                        report.prepared(),
                        List.of(),
                        List.of()));
        faults = found;
        TestBroker salvaged = new TestBroker(target, TestBroker.TINY, 1, broker.nowMillis());
        salvaged.start();
        salvaged.settle();
        return salvaged;
    }

    /** The names of the messages left in each queue of a host, by the queue's name. */
    static Map<String, List<String>> drain(TestBroker broker, String host) {
        Map<String, List<String>> names = new TreeMap<>();
        if (broker.ask(office -> office.hosts().exists(host))) {
            TestClient client = broker.connect(new Request.Connect("ann", host, true, TestBroker.LOGIN.origin(), true));
            for (Queue queue : broker.ask(office -> office.queues().in(host))) {
                names.put(
                        queue.name(),
                        client.drain(queue.name()).stream().map(Wreck::nameOf).toList());
            }
        }
        return names;
    }

    private Report inspect(Disk disk, Function<Salvage, Report> work) {
        try (DamagedFolder folder = new DamagedFolder(disk, bytes -> {});
                Salvage salvage =
                        new Salvage(folder, new SimulatedDisk(2), new SplittableRandom(2), broker.nowMillis())) {
            Report result = work.apply(salvage);
            faults = folder.findings().faults();
            return result;
        }
    }
}
