package dev.waypost.history.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.history.TestHistory;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.checkpoint.Retention;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.simulated.SimulatedDisk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * A data folder of format version 1, as a crash left it. It has the {@link FormatSamples} twice: in its checkpoint, and
 * in the journal after it. {@link #main} made it. Never run that again: every later version has to open these bytes.
 */
final class FormatOneFolder {
    static final String CHECKPOINTED = "checkpointed";
    static final String REPLAYED = "replayed";

    private static final StoreSettings SETTINGS =
            new StoreSettings(new Retention(Long.MAX_VALUE, Long.MAX_VALUE), 32 << 10, 1 << 30, 1024, 2048, 16, 1, 0);

    private FormatOneFolder() {}

    static SimulatedDisk unpack() throws IOException {
        return ZippedFolders.unpack("format-1.zip", "");
    }

    /** Starts it a minute after the folder was made. */
    static SimulatedEngine brokerOn(SimulatedDisk disk) {
        SimulatedEngine broker = new SimulatedEngine(disk, SETTINGS, 1, SimulatedEngine.START_MILLIS + 60_000);
        broker.start();
        return broker;
    }

    /** Writes the folder to the ZIP file that is named. */
    public static void main(String[] arguments) throws IOException {
        SimulatedEngine broker = SimulatedEngine.onEmptyDisk(SETTINGS, 1);
        broker.start();
        broker.ask(admin -> admin.hosts().create(CHECKPOINTED));
        TestHistory fixture = new TestHistory(broker);
        new FormatSamples(broker, CHECKPOINTED).make();
        fixture.history().index();
        broker.setDiskShortfall(Long.MAX_VALUE);
        broker.advanceMillis(2000);
        broker.setDiskShortfall(0);
        broker.ask(admin -> admin.hosts().create(REPLAYED));
        new FormatSamples(broker, REPLAYED).make();
        fixture.history().index();
        broker.store().saveSyncedAddress();
        List<String> segments = fixture.files(".log");
        try (DiskFile last = broker.disk().open(segments.get(segments.size() - 1))) {
            last.write(last.size(), ByteBuffer.wrap("a torn end".getBytes(UTF_8)));
        }
        pack(broker.disk(), Path.of(arguments[0]));
    }

    private static void pack(SimulatedDisk disk, Path target) throws IOException {
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(target, StandardOpenOption.CREATE_NEW))) {
            for (String name : disk.list()) {
                try (DiskFile file = disk.open(name)) {
                    zip.putNextEntry(new ZipEntry(name));
                    file.stream(file.size()).transferTo(zip);
                }
            }
        }
    }
}
