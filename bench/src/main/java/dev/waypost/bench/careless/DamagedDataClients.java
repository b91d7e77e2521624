package dev.waypost.bench.careless;

import static dev.waypost.bench.careless.BulkRequests.NONE;
import static dev.waypost.bench.careless.BulkRequests.PLAIN;
import static dev.waypost.bench.careless.BulkRequests.QUEUE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.rabbitmq.client.Channel;
import dev.waypost.bench.BrokerProcess;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Consumers of a queue in whose files a bit has flipped while the broker was stopped. */
final class DamagedDataClients {
    static final List<CarelessClient> ALL = List.of(new FlippedMessage(), new FlippedIndexPage());

    private static final int MESSAGES = 2000;

    private DamagedDataClients() {}

    record FlippedMessage() implements CarelessClient {
        @Override
        public void prepare(BrokerProcess broker, ClientSession session) throws Exception {
            fill(session, true);
            broker.stop();
            Path segment = broker.dataFolder().resolve("journal-0000000000000000000.log");
            flip(segment, Files.readString(segment, ISO_8859_1).indexOf("message 1000."));
            broker.start();
        }

        @Override
        public void run(ClientSession session) throws Exception {
            drain(session);
        }
    }

    record FlippedIndexPage() implements CarelessClient {
        @Override
        public void prepare(BrokerProcess broker, ClientSession session) throws Exception {
            fill(session, false);
            broker.stop();
            flip(broker.dataFolder().resolve("index-000000.pages"), 1000);
            broker.start();
        }

        @Override
        public void run(ClientSession session) throws Exception {
            drain(session);
        }
    }

    /**
     * A start verifies the journal after the checkpoint, so only damage before the checkpoint is first met by a
     * consumer.
     */
    private static void fill(ClientSession session, boolean growsOld) throws Exception {
        Channel channel = session.channel();
        BulkRequests bulk = new BulkRequests(channel)
                .queues(1, NONE)
                .repeat(
                        MESSAGES,
                        i -> channel.basicPublish("", QUEUE, PLAIN, ("message " + i + ".").getBytes(ISO_8859_1)));
        if (growsOld) {
            bulk.causeCheckpoint();
        }
        channel.getConnection().close();
    }

    private static void flip(Path path, long offset) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            file.seek(offset);
            int value = file.read();
            file.seek(offset);
            file.write(value ^ 1);
        }
    }

    private static void drain(ClientSession session) throws Exception {
        Channel channel = session.channel();
        int delivered = 0;
        while (channel.basicGet(QUEUE, true) != null) {
            delivered++;
        }
        session.setRemark("%,d of %,d were delivered".formatted(delivered, MESSAGES));
    }
}
