package dev.waypost.engine.feature.damage;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.view.Alarm;
import dev.waypost.engine.api.view.AlarmKind;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.checkpoint.Retention;
import dev.waypost.store.disk.DiskFile;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;

/** A broker whose files a test can damage. It keeps its history, from which index pages are rebuilt. */
abstract class DamageFixture {
    SimulatedEngine broker;
    TestClient client;

    @BeforeEach
    void start() {
        start(new Retention(Long.MAX_VALUE, Long.MAX_VALUE));
    }

    void start(Retention retention) {
        broker = SimulatedEngine.onEmptyDisk(new StoreSettings(retention, 4096, 16_384, 1024, 2048, 16, 1, 0), 1);
        broker.start();
        client = broker.connect();
        client.declare("orders");
    }

    void restartAfter(Runnable damage) {
        broker.stop();
        damage.run();
        broker.start();
        client = broker.connect();
    }

    /** Flips a bit of this text in the journal, or flips it back. */
    void flip(String text) {
        String tail = text.substring(1);
        String name = fileWith(tail).orElseThrow();
        int at = contentOf(name).indexOf(tail) - 1;
        overwrite(name, at, new byte[] {(byte) (contentOf(name).charAt(at) ^ 1)});
    }

    Optional<String> fileWith(String text) {
        return broker.disk().list().stream()
                .filter(name -> contentOf(name).contains(text))
                .findFirst();
    }

    void overwrite(String name, long position, byte[] bytes) {
        try (DiskFile file = broker.disk().open(name)) {
            file.write(position, ByteBuffer.wrap(bytes));
            file.sync();
        }
    }

    List<Alarm> alarms(AlarmKind kind) {
        return broker.ask(admin -> admin.alarms().all()).stream()
                .filter(alarm -> alarm.kind() == kind)
                .toList();
    }

    List<String> consumeAll(String queue) {
        client.call(new Request.Consume(queue, queue, true, false, FieldTable.EMPTY), Event.ConsumerTag.class);
        return client.received();
    }

    void passSeconds(int seconds) {
        IntStream.range(0, seconds).forEach(unused -> broker.advanceMillis(1000));
    }

    private String contentOf(String name) {
        try (DiskFile file = broker.disk().open(name)) {
            return new String(file.read(0, (int) file.size()).array(), StandardCharsets.ISO_8859_1);
        }
    }
}
