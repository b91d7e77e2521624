package dev.waypost.bus.internal.transport.amqp;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.DefaultConsumer;
import com.rabbitmq.client.MessageProperties;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.SendOutcome;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * A queue that is used as a list of text records, opened for reading. AMQP can read a message only by taking it, so a
 * reader holds a lock: it is the exclusive consumer of an empty queue. Closing requeues the records that were not
 * removed.
 */
final class RecordQueue implements AutoCloseable {
    private static final Duration CONFIRM_TIMEOUT = Duration.ofSeconds(2);

    private final Channel channel;
    private final String queue;

    record Entry(long tag, String text) {}

    private RecordQueue(Channel channel, String queue) {
        this.channel = channel;
        this.queue = queue;
    }

    /** The queues are classic, since a quorum queue would drop a record that has been read twenty times. */
    static void declare(Channel channel, String queue) throws IOException {
        channel.queueDeclare(queue, true, false, false, Map.of("x-queue-type", "classic"));
        channel.queueDeclare(lock(queue), true, false, false, Map.of("x-queue-type", "classic"));
    }

    /** Empty while another reader holds the lock. */
    static Optional<RecordQueue> tryOpen(BrokerConnection connection, String queue) throws IOException {
        var channel = connection.openChannel();
        declare(channel, queue);
        try {
            if (channel.consumerCount(lock(queue)) == 0) {
                channel.basicConsume(lock(queue), true, "", false, true, Map.of(), new DefaultConsumer(channel));
                return Optional.of(new RecordQueue(channel, queue));
            }
        } catch (IOException e) {
            if (!BrokerConnection.reason(e).contains("exclusive use")) {
                throw e;
            }
        }
        channel.abort();
        return Optional.empty();
    }

    /** The number of records. Empty while a reader holds the lock, and so may have some of them unacked. */
    static OptionalLong size(Channel channel, String queue) throws IOException {
        long size = channel.messageCount(queue);
        return channel.consumerCount(lock(queue)) == 0 ? OptionalLong.of(size) : OptionalLong.empty();
    }

    private static String lock(String queue) {
        return queue + ".lock";
    }

    /** Uses the publishing connection, since a broker that is low on disk blocks any connection that publishes. */
    static boolean append(ConfirmingSender messages, String queue, String... texts) {
        var publishes = Stream.of(texts)
                .map(text -> new BasicPublish(
                        "", queue, true, MessageProperties.PERSISTENT_TEXT_PLAIN, text.getBytes(UTF_8)))
                .toList();
        return messages.send(publishes, Deadline.in(CONFIRM_TIMEOUT)).stream().allMatch(SendOutcome::isSent);
    }

    /** Oldest first. */
    List<Entry> read() throws IOException {
        var entries = new ArrayList<Entry>();
        for (var response = channel.basicGet(queue, false);
                response != null;
                response = channel.basicGet(queue, false)) {
            entries.add(new Entry(response.getEnvelope().getDeliveryTag(), new String(response.getBody(), UTF_8)));
        }
        return entries;
    }

    void remove(Entry entry) throws IOException {
        channel.basicAck(entry.tag(), false);
    }

    @Override
    public void close() throws IOException {
        try {
            channel.basicRecover();
            // The answer shows that the records are requeued before the lock is released.
            channel.messageCount(queue);
        } finally {
            channel.abort();
        }
    }
}
