package dev.waypost.bus.internal.monitor;

import dev.waypost.bus.internal.codec.WireConvention;
import dev.waypost.bus.internal.store.Store;
import dev.waypost.bus.internal.store.history.FailedMessage;
import dev.waypost.bus.internal.store.outbox.OutboxRow;
import dev.waypost.bus.internal.transport.DeadQueue;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.zone.MultiBrokerTransport;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Retries and discards failed messages, in the table that lists them and in the dead queues that hold them. */
record FailedMessageActions(Store store, MultiBrokerTransport transport, WireConvention convention) {
    private record DeadQueueAddress(String deadQueue, String brokerGroup) {}

    int retry(Collection<Long> ids) throws SQLException, IOException {
        return settle(ids, true);
    }

    int discard(Collection<Long> ids) throws SQLException, IOException {
        return settle(ids, false);
    }

    private int settle(Collection<Long> ids, boolean retry) throws SQLException, IOException {
        int count = 0;
        var dead = new LinkedHashMap<DeadQueueAddress, Map<Long, FailedMessage>>();
        for (var failure : store.failed().find(ids)) {
            String deadQueue = failure.deadQueue();
            if (deadQueue == null) {
                count += store.database().inTransaction(connection -> settleUnsent(connection, failure.id(), retry));
            } else {
                dead.computeIfAbsent(
                                new DeadQueueAddress(deadQueue, failure.brokerGroup()),
                                address -> new LinkedHashMap<>())
                        .put(failure.id(), failure);
            }
        }
        for (var entry : dead.entrySet()) {
            count += new DeadQueueScan(entry.getKey(), entry.getValue(), retry).run();
        }
        return count;
    }

    /** A retried message joins the outbox behind its key's present rows, and keeps the application that wrote it. */
    private int settleUnsent(Connection connection, long id, boolean retry) throws SQLException {
        if (store.failed().lock(connection, List.of(id)).isEmpty()) {
            return 0;
        }
        if (retry) {
            var row = OutboxRow.of(store.failed().message(connection, id).orElseThrow());
            store.outbox().writeForRelay(connection, row);
            store.failed().copyApplicationToOutbox(connection, id, row.id());
        }
        store.failed().remove(connection, id);
        return 1;
    }

    /** One scan of a dead queue. It handles the wanted letters in queue order, the order in which they failed. */
    private final class DeadQueueScan {
        private final DeadQueueAddress address;
        private final Map<Long, FailedMessage> wanted;
        private final boolean retry;
        private final Map<String, DeadQueue> deadQueues;
        private final Map<Long, Integer> copiesSeen = new HashMap<>();
        private final Set<Long> ofOtherBrokers = new HashSet<>();
        private int count;
        private @Nullable IOException brokerFailure;

        DeadQueueScan(DeadQueueAddress address, Map<Long, FailedMessage> wanted, boolean retry) {
            this.address = address;
            this.wanted = wanted;
            this.retry = retry;
            this.deadQueues = transport.deadQueues(address.deadQueue(), convention.topicPrefix());
        }

        /** If the broker fails halfway, what it has done so far is committed all the same. */
        int run() throws SQLException, IOException {
            for (var failure : wanted.values()) {
                if (!store.application().maySendFor(failure.application())) {
                    ofOtherBrokers.add(failure.id());
                }
            }
            store.failed().withDeadQueueLocked(address.deadQueue(), connection -> {
                wanted.keySet().retainAll(store.failed().lock(connection, wanted.keySet()));
                try {
                    settleAll(connection);
                } catch (IOException e) {
                    brokerFailure = e;
                }
                return count;
            });
            if (brokerFailure != null) {
                throw brokerFailure;
            }
            return count;
        }

        private void settleAll(Connection connection) throws SQLException, IOException {
            var deadQueue = deadQueues.get(address.brokerGroup());
            boolean exists = deadQueue != null && deadQueue.size().isPresent();
            if (deadQueue != null && exists) {
                scan(connection, deadQueue);
            }
            for (var failure : wanted.values()) {
                if (copiesSeen.containsKey(failure.id())) {
                    continue;
                }
                if (ofOtherBrokers.contains(failure.id())) {
                    throw new IOException(
                            "Message " + failure.envelope().id() + " is on the broker of another application ("
                                    + failure.application() + "), so retry or discard it from there");
                }
                // The dead letter was removed on the broker, or a policy has sent it elsewhere.
                var recorded = retry ? store.failed().message(connection, failure.id()) : Optional.<Envelope>empty();
                if (recorded.isPresent()) {
                    resend(
                            recorded.get(),
                            failure.queue(),
                            deadQueue == null ? deadQueues.values() : List.of(deadQueue));
                } else if (retry && !exists) {
                    throw new IOException("Message " + failure.envelope().id() + " cannot be found: the broker group "
                            + address.brokerGroup() + " has no queue " + address.deadQueue());
                }
                store.failed().remove(connection, failure.id());
                count += !retry || recorded.isPresent() ? 1 : 0;
            }
        }

        private void scan(Connection connection, DeadQueue deadQueue) throws SQLException, IOException {
            long left =
                    wanted.values().stream().mapToLong(FailedMessage::copies).sum();
            // Retried messages can be dead-lettered again during the scan, and must not be taken for further copies.
            long unread = deadQueue.size().orElse(0);
            try (var reader = deadQueue.read()) {
                while (left > 0 && unread-- > 0) {
                    var letter = reader.next();
                    if (letter == null) {
                        checkNoneHidden(reader);
                        return;
                    }
                    var failure = wanted.get(FailedMessage.idOf(letter.envelope(), address.deadQueue()));
                    if (failure != null) {
                        settle(connection, failure, letter);
                        left--;
                    }
                }
            }
        }

        private void checkNoneHidden(DeadQueue.Reader reader) throws IOException {
            if (!copiesSeen.keySet().containsAll(wanted.keySet()) && !reader.hasShownAll()) {
                throw new IOException("The broker shows only some letters of " + address.deadQueue()
                        + ". Retry or discard the older ones of the same key first");
            }
        }

        private void settle(Connection connection, FailedMessage failure, DeadQueue.Letter letter)
                throws SQLException, IOException {
            if (retry) {
                letter.retry(failure.queue());
            } else {
                letter.discard();
            }
            if (copiesSeen.merge(failure.id(), 1, Integer::sum) == 1) {
                store.failed().remove(connection, failure.id());
                count++;
            }
        }

        private void resend(Envelope envelope, String queue, Collection<DeadQueue> candidates) throws IOException {
            var failure = new IOException("There is no broker");
            for (var candidate : candidates) {
                try {
                    candidate.resend(envelope, queue);
                    return;
                } catch (IOException e) {
                    failure = e;
                }
            }
            throw failure;
        }
    }
}
